// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the pass shares with the plain function.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_CHANGETYPE_H
#define DTYPE_CONVERSIONS_CHANGETYPE_CHANGETYPE_H

#include "dtype-c/ChangeType.h"

/// Adds the dialects of the ops that a type change may build.
void dtypeAddChangeDialects(MlirDialectRegistry registry);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_CHANGETYPE_H
