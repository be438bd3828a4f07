# MLIR's C API comes only as static archives, whose CMake targets would bring a
# second, static copy of MLIR. So they are linked by file, against libMLIR.
file(GLOB mlir_c_api ${LLVM_LIBRARY_DIR}/libMLIRCAPI*.a)

add_subdirectory(Engine)

add_library(dtype SHARED $<TARGET_OBJECTS:DtypeObjects>)
target_link_libraries(dtype PRIVATE
  -Wl,--whole-archive ${mlir_c_api} -Wl,--no-whole-archive MLIR LLVM m)
target_link_options(dtype PRIVATE LINKER:-z,defs)

add_executable(dtype-opt dtype-opt/Main.c)
target_link_libraries(dtype-opt PRIVATE dtype)

add_subdirectory(dtype-run)
