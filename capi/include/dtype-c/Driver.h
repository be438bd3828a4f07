// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For tools that are written in C: the main function of an `mlir-opt`, and the
// reading of a program. Both ignore a byte order mark and CRLF line ends, and
// refuse text that is nested too deeply for MLIR's recursive parser.

#ifndef DTYPE_C_DRIVER_H
#define DTYPE_C_DRIVER_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Runs `mlir-opt` with the dialects of `registry` and every registered pass,
/// and returns the exit status. Call it once, from `main`: it owns the command
/// line and the standard streams. A run that fails writes no output.
MLIR_CAPI_EXPORTED int dtypeOptMain(int argc, char **argv, const char *overview,
                                    MlirDialectRegistry registry);

/// Parses and verifies text or bytecode, which a NUL must follow. Unlike
/// `mlirModuleCreateParse`, it puts `name` into the locations. The caller owns
/// the module, which is null after an error and does not refer to `source`.
MLIR_CAPI_EXPORTED MlirModule dtypeModuleCreateParse(MlirContext context,
                                                     MlirStringRef source,
                                                     MlirStringRef name);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_DRIVER_H
