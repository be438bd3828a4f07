set(LLVM_TARGET_DEFINITIONS DtypeDialect.td)
mlir_tablegen(DtypeDialect.h.inc -gen-dialect-decls)
mlir_tablegen(DtypeDialect.cpp.inc -gen-dialect-defs)
add_public_tablegen_target(DtypeIncGen)
