// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs a table of C patterns with MLIR's drivers.

#ifndef DTYPE_CONVERSIONS_SUPPORT_PATTERNS_H
#define DTYPE_CONVERSIONS_SUPPORT_PATTERNS_H

#include "conversions/Support/Builder.h"

/// `rewrite` gets a builder that inserts before `op`, at its location. It
/// returns failure only if it has left the IR alone.
typedef struct Pattern {
  const char *root;
  MlirLogicalResult (*rewrite)(Builder *b, MlirOperation op);
} Pattern;

/// Offers each op below `root` to its patterns once, inner ops first. New ops
/// are not visited, and nothing else changes. `state` goes to the builder.
void dtypeApplyPatterns(MlirOperation root, const Pattern *patterns,
                        intptr_t numPatterns, void *state);

/// Returns the first op at or below `root` that `matches`, or null. The driver
/// does not say what it left, so a lowering ends with this.
MlirOperation dtypeFindOp(MlirOperation root, bool (*matches)(MlirOperation));

#endif // DTYPE_CONVERSIONS_SUPPORT_PATTERNS_H
