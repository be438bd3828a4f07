target_sources(DtypeObjects PRIVATE
  Cast.c
  Elementwise.c
  Flow.c
  Memory.c
  Pass.c
  Reductions.c
  Shapes.c
  Tensors.c
  Types.c
)
