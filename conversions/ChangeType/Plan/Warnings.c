// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Counts and sums up diagnostics.

#include "conversions/ChangeType/Plan/Warnings.h"

#include "conversions/Support/Diagnostics.h"

enum { MaxShown = 16 };

bool dtypeShouldShow(Warnings *warnings, WarningKind kind, MlirOperation op) {
  if (warnings->counts[kind] == MaxShown)
    warnings->firstHidden[kind] = locOf(op);
  return warnings->counts[kind]++ < MaxShown;
}

void dtypeWarnNarrowSum(Warnings *warnings, MlirOperation op, const Pair *pair,
                        const char *why) {
  if (dtypeShouldShow(warnings, WarningNarrowSum, op))
    dtypeWarning(locOf(op),
                 "this accumulation cannot be kept in %s and is done in %s: %s",
                 dtypeTypeLabel(pair->from).text, dtypeTypeLabel(pair->to).text,
                 why);
}

void dtypeSumUpWarnings(const Warnings *warnings) {
  static const char *const subjects[NumWarningKinds] = {
      [WarningConstant] = "constants do not fit; the option 'report' lists all",
      [WarningNarrowSum] = "accumulations cannot be kept wide",
      [WarningOpaqueAttribute] =
          "attributes name a source type and are left as they are",
  };
  for (int kind = 0; kind < NumWarningKinds; ++kind)
    if (warnings->counts[kind] > MaxShown)
      dtypeWarning(warnings->firstHidden[kind], "from here on, %zu more %s",
                   warnings->counts[kind] - MaxShown, subjects[kind]);
}
