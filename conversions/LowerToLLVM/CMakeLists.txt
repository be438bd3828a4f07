target_sources(DtypeObjects PRIVATE
  Bufferize.c
  Buffers.c
  CLibrary.c
  Carry.c
  Linalg.c
  Pass.c
)
