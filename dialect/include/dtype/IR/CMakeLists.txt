set(LLVM_TARGET_DEFINITIONS DtypeOps.td)
mlir_tablegen(DtypeDialect.h.inc -gen-dialect-decls -dialect=dtype)
mlir_tablegen(DtypeDialect.cpp.inc -gen-dialect-defs -dialect=dtype)
mlir_tablegen(DtypeTypes.h.inc -gen-typedef-decls -typedefs-dialect=dtype)
mlir_tablegen(DtypeTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=dtype)
mlir_tablegen(DtypeOps.h.inc -gen-op-decls)
mlir_tablegen(DtypeOps.cpp.inc -gen-op-defs)

# On their own, since DtypeOps.td also sees the enums of arith.
set(LLVM_TARGET_DEFINITIONS DtypeEnums.td)
mlir_tablegen(DtypeEnums.h.inc -gen-enum-decls)
mlir_tablegen(DtypeEnums.cpp.inc -gen-enum-defs)
add_public_tablegen_target(DtypeIncGen)
