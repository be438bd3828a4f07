add_executable(dtype-run
  Arguments.c
  Compare.c
  Diagnostics.c
  Fenced.c
  Files.c
  JsonReport.c
  Literal.c
  Main.c
  Npy.c
  Numbers.c
  Options.c
  Print.c
  Program.c
  Random.c
  Runtime.c
  Save.c
  Support.c
  TextReport.c
  Version.c
  # The library has this too, but does not export it.
  ${PROJECT_SOURCE_DIR}/capi/Glue/Output.cpp
  ${PROJECT_SOURCE_DIR}/conversions/Support/OutputFile.c
)
target_link_libraries(dtype-run PRIVATE dtype LLVM m ${CMAKE_DL_LIBS})
