// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Prints MLIR's diagnostics as a compiler does.

#ifndef DTYPE_TOOLS_DTYPE_RUN_DIAGNOSTICS_H
#define DTYPE_TOOLS_DTYPE_RUN_DIAGNOSTICS_H

#include "mlir-c/IR.h"

#include <stdio.h>

/// Sends the context's diagnostics, and LLVM's fatal errors, to standard error.
void printDiagnostics(MlirContext context);

/// Prints "file:line:column: ", or the tool's name if there is no such place.
void printLocation(FILE *file, MlirLocation loc);

/// An `MlirStringCallback` that writes to a `FILE`.
void writePiece(MlirStringRef piece, void *file);

#endif // DTYPE_TOOLS_DTYPE_RUN_DIAGNOSTICS_H
