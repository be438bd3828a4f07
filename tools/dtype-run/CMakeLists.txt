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
)
target_compile_definitions(dtype-run PRIVATE _GNU_SOURCE)
target_link_libraries(dtype-run PRIVATE dtype LLVM m ${CMAKE_DL_LIBS})
