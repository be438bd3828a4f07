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
