// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Binds the main function of mlir-opt, and the parser, to C.

#include "dtype-c/Driver.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int dtypeOptMain(int argc, char **argv, const char *overview,
                 MlirDialectRegistry registry) {
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, overview, *unwrap(registry)));
}

MlirModule dtypeModuleCreateParse(MlirContext context, MlirStringRef source,
                                  MlirStringRef name) {
  return wrap(mlir::parseSourceString<mlir::ModuleOp>(
                  unwrap(source), unwrap(context), unwrap(name))
                  .release());
}
