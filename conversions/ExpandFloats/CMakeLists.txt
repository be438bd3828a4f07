target_sources(DtypeObjects PRIVATE
  Arithmetic.c
  Atomics.c
  Casts.c
  Classes.c
  Codec.c
  Pass.c
  RoundingModes.c
)
