target_sources(DtypeObjects PRIVATE Passes.c)
add_subdirectory(ExpandFloats)
add_subdirectory(LowerToLLVM)
add_subdirectory(Support)
