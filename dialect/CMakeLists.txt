add_subdirectory(include/dtype/IR)
add_dependencies(DtypeObjects DtypeIncGen)

target_sources(DtypeObjects PRIVATE
  IR/Dialect.cpp
  Rules/Format.c
  Rules/Kind.c
  Rules/Rounding.c
  Rules/Tensor.c
)
