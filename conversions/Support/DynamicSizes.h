// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Protects dynamic sizes from upstream's passes.

#ifndef DTYPE_CONVERSIONS_SUPPORT_DYNAMICSIZES_H
#define DTYPE_CONVERSIONS_SUPPORT_DYNAMICSIZES_H

#include "mlir-c/IR.h"

/// Respells the loops and selects in which a tensor may change its size.
void dtypeKeepSizesDynamic(MlirOperation root);

#endif // DTYPE_CONVERSIONS_SUPPORT_DYNAMICSIZES_H
