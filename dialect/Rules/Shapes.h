// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The shape of the result of each op.

#ifndef DTYPE_DIALECT_RULES_SHAPES_H
#define DTYPE_DIALECT_RULES_SHAPES_H

#include "dialect/Rules/Ops.h"

/// Checks operands that are all known, and gives the type that the op yields.
/// Its kind is final only where no lattice has a say.
bool dtypeOpInferShape(const DtypeOp *op, DtypeTypeSpec *result,
                       DtypeReason *why);

#endif // DTYPE_DIALECT_RULES_SHAPES_H
