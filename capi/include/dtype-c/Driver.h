// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The main function of an `mlir-opt`, for tools that are written in C.

#ifndef DTYPE_C_DRIVER_H
#define DTYPE_C_DRIVER_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Runs `mlir-opt` with the dialects of `registry` and every registered pass,
/// and returns the exit status. Call it once, from `main`: it owns the command
/// line and the standard streams.
MLIR_CAPI_EXPORTED int dtypeOptMain(int argc, char **argv, const char *overview,
                                    MlirDialectRegistry registry);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_DRIVER_H
