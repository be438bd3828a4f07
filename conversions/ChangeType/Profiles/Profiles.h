// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The built-in profiles, and the search for an op's row.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PROFILES_PROFILES_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PROFILES_PROFILES_H

#include "conversions/Support/IR.h"
#include "dtype-c/Profile.h"

/// The rows of a profile, in its initializer.
#define ROWS(...)                                                              \
  .ops = (const DtypeOpProfile[]){__VA_ARGS__},                                \
  .numOps = COUNT(((const DtypeOpProfile[]){__VA_ARGS__}))

/// Each list ends with a profile that has no dialect.
extern const DtypeProfile dtypeUpstreamProfiles[];
extern const DtypeProfile dtypeStablehloProfiles[];

/// Returns the row for `op` and sets its `profile`, or returns null.
const DtypeOpProfile *dtypeFindRow(MlirOperation op,
                                   const DtypeProfile **profile);

/// Tells whether `name` matches one of the words in `patterns`, which may be
/// null.
bool dtypeMatchesAny(const char *patterns, const char *name);

/// Tells whether the profile builds casts between two types.
bool dtypeProfileCanCast(const DtypeProfile *profile, MlirType from,
                         MlirType to);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PROFILES_PROFILES_H
