target_sources(DtypeObjects PRIVATE
  Arithmetic.c
  Atomics.c
  Casts.c
  Codec.c
  Pass.c
  RoundingModes.c
)
