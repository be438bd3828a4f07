target_sources(DtypeObjects PRIVATE Passes.c)
add_subdirectory(Support)
