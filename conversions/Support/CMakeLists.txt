target_sources(DtypeObjects PRIVATE
  Arena.c
  Builder.c
  Diagnostics.c
  DynamicSizes.c
  Loop.c
  Map.c
  OutputFile.c
  Pass.c
  Patterns.c
  Symbols.c
  Types.c
)
