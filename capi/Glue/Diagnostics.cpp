// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Emits diagnostics of any severity.

#include "capi/Glue/Diagnostics.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Diagnostics.h"

void dtypeEmit(MlirLocation loc, MlirDiagnosticSeverity severity,
               MlirStringRef message) {
  if (severity == MlirDiagnosticError)
    mlir::emitError(unwrap(loc), unwrap(message));
  else if (severity == MlirDiagnosticWarning)
    mlir::emitWarning(unwrap(loc), unwrap(message));
  else
    mlir::emitRemark(unwrap(loc), unwrap(message));
}
