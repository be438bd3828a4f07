target_sources(DtypeObjects PRIVATE
  Bufferize.c
  Buffers.c
  CLibrary.c
  Carry.c
  Gaps.c
  Globals.c
  Interleave.c
  Linalg.c
  Pass.c
)
