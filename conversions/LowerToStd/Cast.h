// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One cast between two kinds, in the ops of `arith`.

#ifndef DTYPE_CONVERSIONS_LOWERTOSTD_CAST_H
#define DTYPE_CONVERSIONS_LOWERTOSTD_CAST_H

#include "conversions/Support/Builder.h"

/// Returns the builtin scalar of a kind, signless if it is an integer.
MlirType dtypeSignlessType(MlirContext context, DtypeKind kind);

/// Casts a signless scalar or vector as `dtype.cast` defines it. Small floats
/// keep their types, so each rounding is one op.
MlirValue dtypeBuildCast(Builder *b, MlirValue x, DtypeKind from, DtypeKind to,
                         bool saturate);

#endif // DTYPE_CONVERSIONS_LOWERTOSTD_CAST_H
