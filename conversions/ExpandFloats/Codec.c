// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One codec for every small float, driven by its row in the table of formats.
//
// A format with the exponent of f32 (bf16, tf32) is the top of an f32. In any
// other, a magnitude is the top of an f32 with another bias, except where it is
// subnormal; there the float adder does the shifting that a vector unit cannot.
// That never makes a subnormal f32, at which some processors are slow.

#include "conversions/ExpandFloats/Codec.h"

// The layout of f32.
enum {
  MantissaBits = 23,
  ExponentBits = 8,
  Bias = 127,
  ExponentUnit = 1 << MantissaBits,
  QuietBit = ExponentUnit >> 1,
  Infinity = 0x7f800000,
  MagnitudeMask = 0x7fffffff
};

static HalfSupport halfSupport(Builder *b) {
  return *(const HalfSupport *)b->state;
}

static bool leftToLLVM(Builder *b, MlirType element) {
  return mlirTypeIsAF16(element) && halfSupport(b) != HalfMissing;
}

/// The number of mantissa bits that f32 has more.
static int extraBits(DtypeFormat format) {
  return MantissaBits - format.mantissaBits;
}

/// The f32 that a magnitude stands for, if it is read as a normal number.
static int64_t asNormal(DtypeFormat format, int64_t magnitude) {
  return (magnitude << extraBits(format)) +
         (int64_t)(Bias - format.bias) * ExponentUnit;
}

static int64_t smallestNormal(DtypeFormat format) {
  return asNormal(format, (int64_t)1 << format.mantissaBits);
}

static MlirValue masked(Builder *b, MlirValue x, int64_t mask) {
  return andi(b, x, like(b, x, mask));
}

static MlirValue plus(Builder *b, MlirValue x, int64_t addend) {
  return addi(b, x, like(b, x, addend));
}

/// Returns the f32 with these bits, in the shape of `x`.
static MlirValue floatLike(Builder *b, MlirValue x, int64_t bits) {
  return dtypeBuildBits(b, dtypeWithElement(typeOf(x), f32Type(b)),
                        (DtypeBits)bits);
}

/// Adds two f32 that are given, like the result, as bits.
static MlirValue addAsFloats(Builder *b, MlirValue x, MlirValue y) {
  MlirValue left = bitcast(b, x, f32Type(b));
  return bitsOf(b, addf(b, left, bitcast(b, y, f32Type(b))));
}

/// Takes a pattern to the bits of an f32.
static MlirValue decodeRebiased(Builder *b, MlirValue code,
                                DtypeFormat format) {
  int64_t sign = (int64_t)dtypeFormatGetSignBit(format);
  int64_t max = (int64_t)dtypeFormatGetMax(format);
  int extra = extraBits(format);
  MlirValue wide = castTo(b, "arith.extsi", code, intType(b, 32));
  MlirValue magnitude = masked(b, shli(b, wide, extra), (sign - 1) << extra);
  MlirValue normal = plus(b, magnitude, asNormal(format, 0));
  // A subnormal 0.m * N, with N the smallest normal, was just read as
  // n = 1.m * N/2, so it is 2n - N. That is less than n only for a subnormal.
  MlirValue twice = plus(b, normal, ExponentUnit);
  MlirValue subnormal =
      addAsFloats(b, twice, like(b, wide, INT32_MIN | smallestNormal(format)));
  MlirValue bits = minsi(b, normal, subnormal);

  if (format.specials == DtypeSpecialsNanNegativeZero) {
    MlirValue isNan = cmpi(b, CmpEq, wide, like(b, wide, -sign));
    bits = choose(b, isNan, like(b, wide, Infinity | QuietBit), bits);
  } else if (format.specials != DtypeSpecialsNone) {
    // The mantissa is in place, and tells infinity from NaN.
    MlirValue special = format.specials == DtypeSpecialsIeee
                            ? ori(b, magnitude, like(b, wide, Infinity))
                            : like(b, wide, Infinity | QuietBit);
    MlirValue isFinite = cmpf(b, CmpOle, bitcast(b, normal, f32Type(b)),
                              floatLike(b, wide, asNormal(format, max)));
    bits = choose(b, isFinite, bits, special);
  }
  return ori(b, bits, masked(b, wide, INT32_MIN));
}

/// Tells whether `decodeAsHalf` applies. It would read an FNUZ NaN as a zero.
static bool fitsInHalf(DtypeFormat format) {
  return format.width == 8 && (format.specials == DtypeSpecialsIeee ||
                               format.specials == DtypeSpecialsNanAllOnes);
}

/// With its mantissa where that of f16 is, a pattern is the same number but for
/// the bias. The processor's conversion then sees to the subnormals.
static MlirValue decodeAsHalf(Builder *b, MlirValue code, DtypeFormat format) {
  MlirType f16 = mlirF16TypeGet(b->context);
  DtypeFormat half = dtypeFormatOf(f16);
  int shift = half.mantissaBits - format.mantissaBits;
  MlirValue bits =
      shli(b, castTo(b, "arith.extsi", code, intType(b, 16)), shift);
  if (format.exponentBits == half.exponentBits)
    return castTo(b, "arith.extf", bitcast(b, bits, f16), f32Type(b));

  int64_t magnitudes = ((int64_t)dtypeFormatGetSignBit(format) - 1) << shift;
  MlirValue max = like(b, bits, (int64_t)dtypeFormatGetMax(format) << shift);
  MlirValue isSpecial = cmpi(b, CmpSgt, masked(b, bits, magnitudes), max);
  int64_t infinity = (int64_t)dtypeFormatGetMax(half) + 1;
  bits = choose(b, isSpecial, ori(b, bits, like(b, bits, infinity)),
                masked(b, bits, INT16_MIN | magnitudes));
  MlirValue x = castTo(b, "arith.extf", bitcast(b, bits, f16), f32Type(b));
  return mulf(b, x,
              dtypeBuildNumber(b, typeOf(x), 1 << (half.bias - format.bias)));
}

MlirValue dtypeBuildDecode(Builder *b, MlirValue x) {
  if (leftToLLVM(b, elementOf(typeOf(x))))
    return castTo(b, "arith.extf", x, f32Type(b));
  DtypeFormat format = formatOf(x);
  MlirValue code = bitsOf(b, x);
  if (halfSupport(b) == HalfInHardware && fitsInHalf(format))
    return decodeAsHalf(b, code, format);
  if (format.exponentBits < ExponentBits)
    return bitcast(b, decodeRebiased(b, code, format), f32Type(b));
  code = castTo(b, "arith.extui", code, intType(b, 32));
  return bitcast(b, shli(b, code, extraBits(format)), f32Type(b));
}

static bool isConstant(MlirValue x, int64_t value) {
  if (!isA(definingOp(x), "arith.constant"))
    return false;
  MlirAttribute attr = attrOf(definingOp(x), "value");
  if (mlirAttributeIsADenseElements(attr) && mlirDenseElementsAttrIsSplat(attr))
    attr = mlirDenseElementsAttrGetSplatValue(attr);
  return mlirAttributeIsAInteger(attr) &&
         mlirIntegerAttrGetValueInt(attr) == value;
}

/// Tells whether `x`, should it be NaN, has none of its low 16 bits set. That
/// is so for a decoded bf16. On x86 and Arm it stays so through arithmetic,
/// whose NaN is an operand's or has no payload. Looks at no more than `*budget`
/// ops.
static bool hasShortNan(MlirValue x, int *budget) {
  MlirOperation op = definingOp(x);
  if (--*budget < 0 || formatOf(x).width != 32)
    return false;
  if (isA(op, "arith.bitcast")) {
    MlirOperation shift = definingOp(operandOf(op, 0));
    return isA(shift, "arith.shli") && isConstant(operandOf(shift, 1), 16);
  }
  if (!isA(op, "arith.addf") && !isA(op, "arith.subf") &&
      !isA(op, "arith.mulf") && !isA(op, "arith.divf"))
    return false;
  return hasShortNan(operandOf(op, 0), budget) &&
         hasShortNan(operandOf(op, 1), budget);
}

/// Returns bits whose top is `x`, rounded to `format`.
static MlirValue carryIntoTop(Builder *b, MlirValue x, DtypeFormat format) {
  int extra = extraBits(format);
  MlirValue bits = bitsOf(b, x);
  // Just under a half carries above a tie; the kept bit carries at one.
  MlirValue odd = masked(b, shrui(b, bits, extra), 1);
  MlirValue rounded = addi(b, plus(b, bits, (1 << (extra - 1)) - 1), odd);
  // A NaN with low bits set could carry, or lose its whole payload. Features
  // that tell about f16 are those of x86 or Arm.
  if (halfSupport(b) != HalfUnknown && hasShortNan(x, &(int){64}))
    return rounded;
  MlirValue isNan = cmpf(b, CmpUno, x, x);
  return choose(b, isNan, ori(b, bits, like(b, bits, QuietBit)), rounded);
}

/// The same for a sum of two bf16, in a third of the instructions.
///
/// Such a sum is exact if it is subnormal, and otherwise a tie or at least
/// 1/512 of a last place away from one. Its sign, exponent and last kept bit,
/// times 255/65536, make 1/2 - 1/512 of a last place if that bit is even, and
/// just under 1/2 + 1/512 if it is odd. Adding that as a float leaves a NaN
/// alone.
static MlirValue carrySumIntoTop(Builder *b, MlirValue x) {
  MlirValue scale = masked(b, bitsOf(b, x), INT32_MIN | Infinity | 1 << 16);
  // The product is exact, so fusing it changes only the speed.
  Attr contract = {
      "fastmath",
      mlirAttributeParseGet(b->context, str("#arith.fastmath<contract>"))};
  MlirValue factor = dtypeBuildNumber(b, typeOf(x), 255.0 / 65536);
  MlirValue half = buildValueWith(b, "arith.mulf", typeOf(x),
                                  VALUES(bitcast(b, scale, f32Type(b)), factor),
                                  ATTRS(contract));
  return bitsOf(b, buildValueWith(b, "arith.addf", typeOf(x), VALUES(half, x),
                                  ATTRS(contract)));
}

/// Returns the magnitude of `x`, but no more than what the last pattern of
/// `format` would be as a normal number. Overflow then needs no more code, as
/// the pattern after the largest finite one is infinity, or else NaN.
static MlirValue clampMagnitude(Builder *b, MlirValue x, DtypeFormat format) {
  int64_t last = (int64_t)dtypeFormatGetMax(format) +
                 (format.specials != DtypeSpecialsNone);
  MlirValue size = masked(b, bitsOf(b, x), MagnitudeMask);
  if (format.specials == DtypeSpecialsIeee) {
    // A NaN passes a float comparison, to be clamped to a pattern of its own.
    MlirValue real = bitcast(b, size, f32Type(b));
    MlirValue limit = floatLike(b, size, asNormal(format, last));
    size = bitsOf(b, choose(b, cmpf(b, CmpOgt, real, limit), limit, real));
    last = (int64_t)dtypeFormatGetNan(format);
  }
  return minsi(b, size, like(b, size, asNormal(format, last)));
}

/// Returns bits that end in `x`, rounded to a format with a short exponent.
///
/// It adds to the magnitude a float whose last place is that of the result. The
/// adder rounds, and leaves the significand in the low bits. These start out as
/// the rest of the pattern, which is even and so breaks no tie the wrong way.
static MlirValue encodeRebiased(Builder *b, MlirValue x, DtypeFormat format) {
  if (format.specials == DtypeSpecialsNone)
    x = choose(b, cmpf(b, CmpUno, x, x), floatLike(b, x, 0), x);
  MlirValue size = clampMagnitude(b, x, format), bits = bitsOf(b, x);
  int64_t lowest = smallestNormal(format) >> MantissaBits;
  MlirValue exponent =
      maxsi(b, shrui(b, size, MantissaBits), like(b, size, lowest));
  // The exponent goes to its place in the f32, and to that in the pattern.
  int64_t unit = (int64_t)1 << format.mantissaBits;
  MlirValue addend = muli(b, exponent, like(b, size, ExponentUnit + unit));
  int64_t offset = (int64_t)extraBits(format) * ExponentUnit +
                   (-lowest * unit & (int64_t)dtypeLowBits(format.width));

  int64_t sign = (int64_t)dtypeFormatGetSignBit(format);
  if (format.specials != DtypeSpecialsNanNegativeZero) {
    MlirValue negative = cmpi(b, CmpSlt, bits, like(b, bits, 0));
    MlirValue ifNegative = like(b, bits, offset + sign);
    addend =
        addi(b, addend, choose(b, negative, ifNegative, like(b, bits, offset)));
    return addAsFloats(b, size, addend);
  }
  // What rounds to zero has no sign: up to half of the smallest subnormal.
  int64_t tie = (lowest - format.mantissaBits - 1) * ExponentUnit;
  MlirValue negative = cmpf(b, CmpOlt, x, floatLike(b, x, INT32_MIN | tie));
  MlirValue code = addAsFloats(b, size, plus(b, addend, offset));
  return choose(b, negative, ori(b, code, like(b, code, sign)), code);
}

MlirValue dtypeBuildEncode(Builder *b, MlirValue x, MlirType element,
                           Known known) {
  if (leftToLLVM(b, element))
    return castTo(b, "arith.truncf", x, element);
  DtypeFormat format = dtypeFormatOf(element);
  MlirValue code;
  if (format.exponentBits < ExponentBits)
    code = encodeRebiased(b, x, format);
  else if (known == KnownSum && mlirTypeIsABF16(element))
    code = shrui(b, carrySumIntoTop(b, x), extraBits(format));
  else
    code = shrui(
        b, known == KnownExact ? bitsOf(b, x) : carryIntoTop(b, x, format),
        extraBits(format));
  code = castTo(b, "arith.trunci", code, intType(b, (unsigned)format.width));
  return bitcast(b, code, element);
}

bool dtypeRoundsInPlace(Builder *b, MlirType element) {
  DtypeFormat format = dtypeFormatOf(element);
  return format.exponentBits < ExponentBits && !leftToLLVM(b, element) &&
         (format.specials == DtypeSpecialsIeee ||
          format.specials == DtypeSpecialsNanAllOnes);
}

/// Adds a float whose last place is that of the result, and takes it off again.
MlirValue dtypeBuildRound(Builder *b, MlirValue x, MlirType element) {
  DtypeFormat format = dtypeFormatOf(element);
  int extra = extraBits(format);
  MlirValue bits = bitsOf(b, x), magnitude = masked(b, bits, MagnitudeMask);
  MlirValue lowest = like(b, bits, smallestNormal(format));
  MlirValue power = maxsi(b, masked(b, bits, Infinity), lowest);
  MlirValue addend =
      bitcast(b, plus(b, power, (int64_t)extra * ExponentUnit), f32Type(b));
  MlirValue size = bitcast(b, magnitude, f32Type(b));
  MlirValue rounded = subf(b, addf(b, size, addend), addend);

  // The tie above the largest value overflows if that value is odd.
  int64_t max = (int64_t)dtypeFormatGetMax(format);
  int64_t limit = asNormal(format, max) + (1 << (extra - 1)) - (max & 1);
  int64_t beyond =
      format.specials == DtypeSpecialsIeee ? Infinity : Infinity | QuietBit;
  MlirValue overflows = cmpf(b, CmpOgt, size, floatLike(b, x, limit));
  rounded = choose(b, overflows, floatLike(b, x, beyond), rounded);
  MlirValue sign = masked(b, bits, INT32_MIN);
  return bitcast(b, ori(b, bitsOf(b, rounded), sign), f32Type(b));
}
