// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Diagnostics beyond the plain error that MLIR's C API offers.

#ifndef DTYPE_CAPI_GLUE_DIAGNOSTICS_H
#define DTYPE_CAPI_GLUE_DIAGNOSTICS_H

#include "mlir-c/Diagnostics.h"

#ifdef __cplusplus
extern "C" {
#endif

void dtypeEmit(MlirLocation loc, MlirDiagnosticSeverity severity,
               MlirStringRef message);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_CAPI_GLUE_DIAGNOSTICS_H
