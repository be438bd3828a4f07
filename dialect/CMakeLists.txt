add_subdirectory(include/dtype/IR)
add_dependencies(DtypeObjects DtypeIncGen)

target_sources(DtypeObjects PRIVATE
  IR/Dialect.cpp
  IR/Ops.cpp
  IR/Types.cpp
  Rules/Fold.c
  Rules/Bulk.c
  Rules/Format.c
  Rules/Kind.c
  Rules/Lattice.c
  Rules/Literal.c
  Rules/Ops.c
  Rules/Rounding.c
  Rules/Shapes.c
  Rules/Tensor.c
  Rules/TypeSpec.c
  Rules/Value.c
)

# Was MLIR built by the other one of GCC and Clang? See IR/TraitNames.h.
file(STRINGS ${LLVM_LIBRARY_DIR}/libMLIRCAPIIR.a gcc_name
  REGEX "with DesiredTypeName = " LIMIT_COUNT 1)
if((gcc_name AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    OR (NOT gcc_name AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"))
  target_compile_options(DtypeObjects PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-include${CMAKE_CURRENT_SOURCE_DIR}/IR/TraitNames.h>)
endif()
