// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One quick pass over MLIR text, for what the parser would not survive or would
// not explain.

#ifndef DTYPE_TOOLS_DRIVER_SCAN_H
#define DTYPE_TOOLS_DRIVER_SCAN_H

#include "mlir-c/Support.h"

/// Something at one place of the text. `at` is null if there is nothing.
typedef struct Finding {
  const char *at;
  const char *message;
} Finding;

typedef struct Findings {
  /// Why the text must not reach the parser.
  Finding refusal;
  /// The first op in the pretty form of one of JAX's dialects.
  Finding prettyOp;
} Findings;

/// Adds to `findings` what they do not have yet. The text need not be valid.
void dtypeScanText(MlirStringRef text, Findings *findings);

#endif // DTYPE_TOOLS_DRIVER_SCAN_H
