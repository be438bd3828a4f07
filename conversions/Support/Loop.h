// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Counted loops, built from the outside in.

#ifndef DTYPE_CONVERSIONS_SUPPORT_LOOP_H
#define DTYPE_CONVERSIONS_SUPPORT_LOOP_H

#include "conversions/Support/Builder.h"

/// Builds an `scf.for` from 0 to `count`, and moves the insertion point into
/// it.
MlirOperation dtypeBuildLoop(Builder *b, MlirValue count, Values carried);

/// Sets the values for the next round, and moves to after the loop.
void dtypeFinishLoop(Builder *b, MlirOperation loop, Values carried);

#endif // DTYPE_CONVERSIONS_SUPPORT_LOOP_H
