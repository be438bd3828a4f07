// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The report, in JSON.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_REPORT_H
#define DTYPE_CONVERSIONS_CHANGETYPE_REPORT_H

#include "conversions/ChangeType/Plan/Plan.h"
#include "conversions/Support/Text.h"

/// Spells the fields that come from the plan. Call it before the rewrite.
MlirStringRef dtypeDescribePlan(Plan *plan);

/// Hands the whole report to the callback in the options.
void dtypePrintReport(const DtypeChangeOptions *options, intptr_t changed,
                      intptr_t casts, MlirStringRef description);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_REPORT_H
