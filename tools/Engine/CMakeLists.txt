target_sources(DtypeObjects PRIVATE
  Compiler.c
  Engine.c
  Invoke.c
  Signature.c
  Trampoline.c
)
