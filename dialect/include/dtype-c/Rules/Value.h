// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One typed value, and the limits of each kind. These functions are pure, need
// no MLIR context, and may be called from any thread.

#ifndef DTYPE_C_RULES_VALUE_H
#define DTYPE_C_RULES_VALUE_H

#include "dtype-c/Rules/Kind.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The bit pattern lies in the low bits of `bits`; the rest are zero. Where a
/// function has no answer, it gives a value of `DtypeKindUnknown`.
typedef struct DtypeValue {
  DtypeKind kind;
  uint64_t bits;
} DtypeValue;

/// These give an `i64`, a `u64` and an `f64`. Cast that for any other kind.
DTYPE_EXPORTED DtypeValue dtypeValueOfInt64(int64_t number);
DTYPE_EXPORTED DtypeValue dtypeValueOfUInt64(uint64_t number);
DTYPE_EXPORTED DtypeValue dtypeValueOfDouble(double number);

/// Casts as `dtype.cast` does. There is no answer for `void`.
DTYPE_EXPORTED DtypeValue dtypeValueCast(DtypeValue value, DtypeKind kind,
                                         bool saturate);

/// These cast to `i64`, `u64` and `f64`, without saturating. What is no value
/// gives 0.
DTYPE_EXPORTED int64_t dtypeValueGetInt64(DtypeValue value);
DTYPE_EXPORTED uint64_t dtypeValueGetUInt64(DtypeValue value);
DTYPE_EXPORTED double dtypeValueGetDouble(DtypeValue value);

/// These read and write as many bytes as the kind has, at any alignment.
DTYPE_EXPORTED DtypeValue dtypeValueLoad(DtypeKind kind, const void *address);
DTYPE_EXPORTED void dtypeValueStore(DtypeValue value, void *address);

typedef enum DtypeLimit {
  /// The most negative and the largest finite value.
  DtypeLimitLowest,
  DtypeLimitMax,
  /// The smallest value above zero.
  DtypeLimitSmallest,
  /// Only floats have these two. The second is the step from 1 to the next
  /// value.
  DtypeLimitSmallestNormal,
  DtypeLimitEpsilon
} DtypeLimit;

/// Returns the limit as a value of that kind.
DTYPE_EXPORTED DtypeValue dtypeKindGetLimit(DtypeKind kind, DtypeLimit limit);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_RULES_VALUE_H
