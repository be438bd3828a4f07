target_sources(DtypeObjects PRIVATE
  Opt.c
  Scan.c
  Source.c
)
