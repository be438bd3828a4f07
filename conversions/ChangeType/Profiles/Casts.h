// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How upstream's dialects and our own spell a cast. The signatures are those of
// the callbacks in a `DtypeProfile`.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PROFILES_CASTS_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PROFILES_CASTS_H

#include "dtype-c/Profile.h"

/// With `arith`, `complex` and `tensor`; with `dtype.cast` what they cannot do.
/// This is also the cast of last resort.
MlirValue dtypeBuildStandardCast(MlirRewriterBase rewriter, MlirLocation loc,
                                 MlirValue value, MlirType type, void *unused);
bool dtypeCanCastStandard(MlirType from, MlirType to, void *unused);

MlirValue dtypeBuildLlvmCast(MlirRewriterBase rewriter, MlirLocation loc,
                             MlirValue value, MlirType type, void *unused);
bool dtypeCanCastLlvm(MlirType from, MlirType to, void *unused);

/// With the one op that `name` points to, between tensors.
MlirValue dtypeBuildNamedCast(MlirRewriterBase rewriter, MlirLocation loc,
                              MlirValue value, MlirType type, void *name);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PROFILES_CASTS_H
