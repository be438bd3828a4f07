// The pipeline works in a host that has registered no upstream pass, and only
// the dialects that its input needs.
//
// RUN: %cc %s %libdtype -o %t
// RUN: %t 2>&1 | FileCheck %s

#include "dtype-c/Dtype.h"

#include "mlir-c/Dialect/Arith.h"
#include "mlir-c/Dialect/Func.h"

// CHECK: llvm.func @twice
// CHECK: llvm.fadd
static const char program[] =
    "func.func @twice(%x: tensor<4xbf16>) -> tensor<4xbf16> {"
    "  %y = arith.addf %x, %x : tensor<4xbf16>"
    "  return %y : tensor<4xbf16>"
    "}";

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__arith__(), context);
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__func__(), context);
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(program));
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(manager, mlirCreateDtypeLowerToLLVM());
  MlirLogicalResult result =
      mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirOperationDump(mlirModuleGetOperation(module));
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return mlirLogicalResultIsFailure(result);
}
