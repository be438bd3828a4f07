// Ops that only look like ours, since they were parsed without the dialect, are
// refused.
// RUN: %cc %s %libdtype -o %t && %t 2>&1 | FileCheck %s
// CHECK: error: the dtype dialect was not registered when this op was made

#include "dtype-c/Passes.h"

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirModule module = mlirModuleCreateParse(
      context, mlirStringRefCreateFromCString("\"dtype.cast\"() : () -> ()"));
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(manager,
                              mlirCreateDtypeVectorizeMatrixConversions());
  mlirPassManagerAddOwnedPass(manager, mlirCreateDtypeLowerToStd());
  MlirLogicalResult result =
      mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return mlirLogicalResultIsSuccess(result);
}
