target_sources(DtypeObjects PRIVATE
  Check.c
  Graph.c
  Pass.c
  Solve.c
)
