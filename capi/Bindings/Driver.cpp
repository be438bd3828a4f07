// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Binds the main function of mlir-opt to C.

#include "dtype-c/Driver.h"

#include "mlir/CAPI/IR.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int dtypeOptMain(int argc, char **argv, const char *overview,
                 MlirDialectRegistry registry) {
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, overview, *unwrap(registry)));
}
