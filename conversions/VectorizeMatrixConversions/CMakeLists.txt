target_sources(DtypeObjects PRIVATE Pass.c)
