// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// mlir-opt with all of upstream, and with our dialect and passes.

#include "dtype-c/Dtype.h"

#include "mlir-c/RegisterEverything.h"

int main(int argc, char **argv) {
  mlirRegisterAllPasses();
  mlirRegisterDtypePasses();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dtype__(), registry);
  int status = dtypeOptMain(argc, argv, "dtype optimizer driver\n", registry);
  mlirDialectRegistryDestroy(registry);
  return status;
}
