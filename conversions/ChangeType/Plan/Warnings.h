// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Diagnostics that a large program could draw by the thousand. The first few of
// each kind are shown where they arise, and the rest are counted.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PLAN_WARNINGS_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PLAN_WARNINGS_H

#include "conversions/ChangeType/Program/TypeMap.h"

typedef enum WarningKind {
  WarningConstant,
  WarningNarrowSum,
  WarningOpaqueAttribute,
  NumWarningKinds
} WarningKind;

/// Starts out zeroed.
typedef struct Warnings {
  size_t counts[NumWarningKinds];
  MlirLocation firstHidden[NumWarningKinds];
} Warnings;

/// Counts a diagnostic at `op`, and tells whether it is to be shown.
bool dtypeShouldShow(Warnings *warnings, WarningKind kind, MlirOperation op);

/// Warns that `op` accumulates in the target type, and why.
void dtypeWarnNarrowSum(Warnings *warnings, MlirOperation op, const Pair *pair,
                        const char *why);

/// Says how many of each kind were not shown.
void dtypeSumUpWarnings(const Warnings *warnings);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PLAN_WARNINGS_H
