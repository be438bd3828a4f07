// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's casts are undefined out of range, and exist only between some
// pairs of types. This file fills both gaps, and never rounds twice.

#include "conversions/LowerToStd/Cast.h"

#include "conversions/Support/Arith.h"
#include "dialect/Rules/Rounding.h"

#include "dtype-c/Dialect.h"
#include "dtype-c/Rules/Promotion.h"

#include <math.h>

MlirType dtypeSignlessType(MlirContext context, DtypeKind kind) {
  return dtypeKindIsUnsigned(kind)
             ? mlirIntegerTypeGet(context, 8 * dtypeKindGetSize(kind))
             : dtypeKindGetBuiltinType(context, kind);
}

static MlirValue convert(Builder *b, const char *name, MlirValue x,
                         DtypeKind to) {
  return castTo(b, name, x, dtypeSignlessType(b->context, to));
}

static MlirValue number(Builder *b, MlirValue x, double value) {
  return dtypeBuildNumber(b, typeOf(x), value);
}

static double largestOf(DtypeKind kind) {
  DtypeFormat format = dtypeKindGetFormat(kind);
  return dtypeBitsToDouble(dtypeFormatGetMax(format), format);
}

/// Canonicalization merges `truncf(sitofp)` into a single rounding, unless the
/// `truncf` names its mode.
static MlirValue narrowFloat(Builder *b, MlirValue x, DtypeKind to) {
  MlirValue result = convert(b, "arith.truncf", x, to);
  if (isA(definingOp(x), "arith.sitofp") || isA(definingOp(x), "arith.uitofp"))
    mlirOperationSetInherentAttributeByName(
        definingOp(result), str("roundingmode"),
        mlirIntegerAttrGet(intType(b, 32), /*to_nearest_even*/ 0));
  return result;
}

static MlirValue floatToFloat(Builder *b, MlirValue x, DtypeKind from,
                              DtypeKind to) {
  if (from == to)
    return x;
  if (dtypeKindGetSize(from) < dtypeKindGetSize(to))
    return convert(b, "arith.extf", x, to);
  if (dtypeKindGetSize(from) == dtypeKindGetSize(to))
    x = convert(b, "arith.extf", x, DtypeKindF32);
  return narrowFloat(b, x, to);
}

/// Clamps in a kind that holds both sides. NaN fails both tests, and stays.
static MlirValue saturateFloat(Builder *b, MlirValue x, DtypeKind from,
                               DtypeKind to) {
  DtypeKind wide =
      from == DtypeKindF64 || to == DtypeKindF64 ? DtypeKindF64 : DtypeKindF32;
  x = floatToFloat(b, x, from, wide);
  MlirValue high = number(b, x, largestOf(to));
  x = choose(b, cmpf(b, CmpOgt, x, high), high, x);
  MlirValue low = number(b, x, -largestOf(to));
  x = choose(b, cmpf(b, CmpOlt, x, low), low, x);
  return floatToFloat(b, x, wide, to);
}

/// The conversion is poison out of range, where it is not chosen.
static MlirValue floatToInteger(Builder *b, MlirValue x, DtypeKind from,
                                DtypeKind to) {
  if (dtypeKindGetSize(from) < 4)
    x = floatToFloat(b, x, from, DtypeKindF32);
  DtypeFormat format = dtypeKindGetFormat(to);
  bool isSigned = dtypeKindIsSigned(to);
  double bound = ldexp(1, format.width - isSigned);
  MlirValue n = convert(b, isSigned ? "arith.fptosi" : "arith.fptoui", x, to);
  MlirValue high = cmpf(b, CmpOge, x, number(b, x, bound));
  n = choose(b, high, like(b, n, dtypeFormatGetMax(format)), n);
  if (isSigned) {
    MlirValue low = cmpf(b, CmpOle, x, number(b, x, -bound));
    n = choose(b, low, like(b, n, dtypeFormatGetLowest(format)), n);
  }
  MlirValue isZero =
      isSigned ? cmpf(b, CmpUno, x, x) : cmpf(b, CmpUleF, x, number(b, x, 0));
  return choose(b, isZero, like(b, n, 0), n);
}

static MlirValue integerToFloat(Builder *b, MlirValue x, DtypeKind from,
                                DtypeKind to, bool saturate) {
  const char *name = dtypeKindIsSigned(from) ? "arith.sitofp" : "arith.uitofp";
  if (!saturate || largestOf(from) < largestOf(to))
    return convert(b, name, x, to);
  // This target ends below 2^24, and f32 holds every integer up to there.
  return saturateFloat(b, convert(b, name, x, DtypeKindF32), DtypeKindF32, to);
}

static MlirValue integerToInteger(Builder *b, MlirValue x, DtypeKind from,
                                  DtypeKind to, bool saturate) {
  DtypeFormat source = dtypeKindGetFormat(from),
              target = dtypeKindGetFormat(to);
  bool isSigned = dtypeKindIsSigned(from);
  DtypeBits max = dtypeFormatGetMax(target);
  if (saturate && isSigned && !dtypeKindCastIsLossless(from, to))
    x = maxsi(b, x, like(b, x, -(int64_t)dtypeFormatGetLowest(target)));
  if (saturate && max < dtypeFormatGetMax(source))
    x = (isSigned ? minsi : minui)(b, x, like(b, x, max));
  if (source.width == target.width)
    return x;
  if (source.width > target.width)
    return convert(b, "arith.trunci", x, to);
  return convert(b, isSigned ? "arith.extsi" : "arith.extui", x, to);
}

MlirValue dtypeBuildCast(Builder *b, MlirValue x, DtypeKind from, DtypeKind to,
                         bool saturate) {
  if (from == to && !dtypeKindIsFloat(from))
    return x;
  if (from == DtypeKindIndex)
    return dtypeBuildCast(b, convert(b, "arith.index_cast", x, DtypeKindI64),
                          DtypeKindI64, to, saturate);
  if (to == DtypeKindIndex)
    return convert(b, "arith.index_cast",
                   dtypeBuildCast(b, x, from, DtypeKindI64, saturate), to);
  if (!dtypeKindIsFloat(from)) {
    if (to == DtypeKindBool)
      return cmpi(b, CmpNe, x, like(b, x, 0));
    return dtypeKindIsFloat(to) ? integerToFloat(b, x, from, to, saturate)
                                : integerToInteger(b, x, from, to, saturate);
  }
  if (to == DtypeKindBool)
    return cmpf(b, CmpUne, x, number(b, x, 0));
  if (!dtypeKindIsFloat(to))
    return floatToInteger(b, x, from, to);
  return (saturate ? saturateFloat : floatToFloat)(b, x, from, to);
}
