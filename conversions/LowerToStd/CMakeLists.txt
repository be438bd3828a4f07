target_sources(DtypeObjects PRIVATE
  Cast.c
  Elementwise.c
  Memory.c
  Pass.c
  Reductions.c
  Shapes.c
  Tensors.c
  Types.c
)
