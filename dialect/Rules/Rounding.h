// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one definition of a cast. A pattern is decoded to its exact value, which
// is then rounded once, so no pair of formats needs code of its own.

#ifndef DTYPE_DIALECT_RULES_ROUNDING_H
#define DTYPE_DIALECT_RULES_ROUNDING_H

#include "dialect/Rules/Format.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum DtypeCategory {
  DtypeCategoryFinite,
  DtypeCategoryInfinity,
  DtypeCategoryNan
} DtypeCategory;

/// An exact value: if finite, `significand` times two to the `exponent`.
typedef struct DtypeNumber {
  DtypeCategory category;
  bool negative;
  int exponent;
  DtypeBits significand;
} DtypeNumber;

/// What becomes of a value that lies outside the target's range.
typedef enum DtypeOverflow {
  /// A float overflows to infinity, or to NaN if it has none. An integer wraps
  /// if it came from an integer, and clamps if it came from a float.
  DtypeOverflowDefault,
  /// Overflow and infinity give the nearest finite value.
  DtypeOverflowSaturate,
  /// Overflow gives the nearest finite value; an infinity stays, if it can.
  DtypeOverflowClamp
} DtypeOverflow;

/// The ways in which a cast can lose a value, as flags.
enum {
  DtypeLossInexact = 1,
  /// A finite value was out of range.
  DtypeLossOverflow = 2,
  /// A value that was not zero became zero.
  DtypeLossUnderflow = 4,
  /// The target has no such infinity or NaN.
  DtypeLossSpecial = 8
};

typedef struct DtypeRounded {
  DtypeBits bits;
  unsigned loss;
} DtypeRounded;

DtypeNumber dtypeDecode(DtypeBits bits, DtypeFormat format);

/// Rounds to a float (to nearest even), an integer (toward zero, clamping, NaN
/// giving 0) or a bool (not zero).
DtypeRounded dtypeEncode(DtypeNumber number, DtypeFormat format,
                         DtypeOverflow overflow);

DtypeRounded dtypeConvert(DtypeBits bits, DtypeFormat from, DtypeFormat to,
                          DtypeOverflow overflow);

/// Returns the nearest double.
double dtypeBitsToDouble(DtypeBits bits, DtypeFormat format);

DtypeBits dtypeBitsFromDouble(double value, DtypeFormat format);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_DIALECT_RULES_ROUNDING_H
