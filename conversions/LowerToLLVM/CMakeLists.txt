target_sources(DtypeObjects PRIVATE
  Bufferize.c
  Buffers.c
  CLibrary.c
  Carry.c
  Gaps.c
  Globals.c
  Linalg.c
  Loops.c
  Modules.c
  Pass.c
  Tensors.c
  Vectors.c
)
