// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Evaluates ops on constants, to the same bits as the lowered code gives.

#ifndef DTYPE_DIALECT_RULES_FOLD_H
#define DTYPE_DIALECT_RULES_FOLD_H

#include "dialect/Rules/Ops.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A larger constant is not folded, unless it is a splat.
enum { DtypeMaxFoldedElements = 1 << 16 };

/// The elements of a constant, each a bit pattern in the low bits. A splat has
/// just one.
typedef struct DtypeElements {
  const uint64_t *bits;
  size_t count;
} DtypeElements;

/// Returns how many elements the folded result has, given how many each operand
/// has, or 0 if the op does not fold.
size_t dtypeFoldGetCount(const DtypeOp *op, const DtypeElements *operands);

/// Writes as many elements as `dtypeFoldGetCount` announced.
void dtypeFold(const DtypeOp *op, const DtypeElements *operands,
               uint64_t *result, size_t count);

/// Tells whether a cast gives back its operand, if the two types are the same.
bool dtypeCastIsIdentity(const DtypeOp *cast);

/// Tells whether `second` gives the same bits on the operand of `first` as on
/// its result.
bool dtypeCastsMerge(const DtypeOp *first, const DtypeOp *second);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_DIALECT_RULES_FOLD_H
