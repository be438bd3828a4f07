// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Number formats: how a bit pattern stands for a value. Every builtin float of
// MLIR is a row of one table, which drives the rounding of constants as well as
// the code that is generated for casts.

#ifndef DTYPE_DIALECT_RULES_FORMAT_H
#define DTYPE_DIALECT_RULES_FORMAT_H

#include "dtype-c/Rules/Kind.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A bit pattern of any format, in the low bits.
typedef unsigned __int128 DtypeBits;
enum { DtypeMaxFormatWidth = 128 };

typedef enum DtypeFamily {
  /// No number at all: `void`, or an unknown name.
  DtypeFamilyNone,
  DtypeFamilyBool,
  DtypeFamilySigned,
  DtypeFamilyUnsigned,
  DtypeFamilyFloat
} DtypeFamily;

/// Which patterns of a float format are not finite numbers.
typedef enum DtypeSpecials {
  /// The largest exponent holds infinity and the NaNs.
  DtypeSpecialsIeee,
  /// No infinity; the magnitude of all ones is NaN ("FN").
  DtypeSpecialsNanAllOnes,
  /// No infinity; the pattern of negative zero is NaN ("FNUZ").
  DtypeSpecialsNanNegativeZero,
  /// Every pattern is finite.
  DtypeSpecialsNone
} DtypeSpecials;

typedef struct DtypeFormat {
  DtypeFamily family;
  int width;
  // The rest describes floats.
  int exponentBits;
  /// Without the leading one. A format with none, `f8E8M0FNU`, holds bare
  /// powers of two: it has no sign, no zero and no subnormals.
  int mantissaBits;
  int bias;
  DtypeSpecials specials;
} DtypeFormat;

/// Returns the format of the float that MLIR spells `name`, or one of
/// `DtypeFamilyNone`.
DtypeFormat dtypeFloatFormat(const char *name, size_t length);

/// Returns the format of an integer. One bit is a `bool`.
DtypeFormat dtypeIntegerFormat(int width, bool isSigned);

DtypeFormat dtypeKindGetFormat(DtypeKind kind);

bool dtypeFormatEqual(DtypeFormat a, DtypeFormat b);

/// Returns the pattern of the largest finite value.
DtypeBits dtypeFormatGetMax(DtypeFormat format);

/// Returns the pattern of the most negative finite value.
DtypeBits dtypeFormatGetLowest(DtypeFormat format);

/// Returns the pattern of a quiet NaN, in a float format that has one.
DtypeBits dtypeFormatGetNan(DtypeFormat format);

/// Returns the sign bit, or 0 if the format has none.
DtypeBits dtypeFormatGetSignBit(DtypeFormat format);

/// Tells whether every value of `from`, infinity and NaN too, is one of `to`.
bool dtypeFormatHolds(DtypeFormat to, DtypeFormat from);

/// Returns `count` ones in the low bits.
static inline DtypeBits dtypeLowBits(int count) {
  return count >= DtypeMaxFormatWidth ? ~(DtypeBits)0
                                      : ((DtypeBits)1 << count) - 1;
}

#ifdef __cplusplus
}
#endif

#endif // DTYPE_DIALECT_RULES_FORMAT_H
