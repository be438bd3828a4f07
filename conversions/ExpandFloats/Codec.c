// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One codec for every small float, driven by its row in the table of formats.
//
// A format with the exponent of f32 (bf16, tf32) is the top of an f32. In any
// other, a magnitude is the top of an f32 with another bias, except where it is
// subnormal; there the float adder does the shifting that a vector unit cannot.
// No subnormal f32 is ever computed, since some processors are slow at that.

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

static bool leftToLLVM(Builder *b, MlirType element) {
  return mlirTypeIsAF16(element) && ((const Target *)b->state)->convertsHalf;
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

/// Sets the bits of `mask` in `x` where `condition` holds.
static MlirValue setIf(Builder *b, MlirValue condition, MlirValue x,
                       int64_t mask) {
  MlirValue set = like(b, x, mask);
  return ori(b, x, choose(b, condition, set, like(b, x, 0)));
}

/// Adds two f32 that are given, like the result, as bits.
static MlirValue addAsFloats(Builder *b, MlirValue x, MlirValue y) {
  MlirValue left = bitcast(b, x, f32Type(b));
  return bitsOf(b, addf(b, left, bitcast(b, y, f32Type(b))));
}

/// Takes a sign-extended pattern to the bits of an f32.
static MlirValue decodeRebiased(Builder *b, MlirValue code,
                                DtypeFormat format) {
  int64_t sign = (int64_t)dtypeFormatGetSignBit(format);
  MlirValue magnitude = masked(b, code, sign - 1);
  MlirValue normal =
      plus(b, shli(b, magnitude, extraBits(format)), asNormal(format, 0));
  // A subnormal 0.m * N, with N the smallest normal, was just read as
  // n = 1.m * N/2, so it is 2n - N. That is less than n only for a subnormal.
  MlirValue twice = plus(b, normal, ExponentUnit);
  MlirValue subnormal =
      addAsFloats(b, twice, like(b, code, INT32_MIN | smallestNormal(format)));
  MlirValue bits = minsi(b, normal, subnormal);

  if (format.specials == DtypeSpecialsNanNegativeZero) {
    MlirValue isNan = cmpi(b, CmpEq, code, like(b, code, -sign));
    bits = setIf(b, isNan, bits, Infinity | QuietBit);
  } else if (format.specials != DtypeSpecialsNone) {
    // The mantissa is in place, and tells infinity from NaN.
    MlirValue max = like(b, code, (int64_t)dtypeFormatGetMax(format));
    bits = setIf(b, cmpi(b, CmpSgt, magnitude, max), bits, Infinity);
  }
  return ori(b, bits, masked(b, code, INT32_MIN));
}

MlirValue dtypeBuildDecode(Builder *b, MlirValue x) {
  if (leftToLLVM(b, elementOf(typeOf(x))))
    return castTo(b, "arith.extf", x, f32Type(b));
  DtypeFormat format = formatOf(x);
  MlirValue code = castTo(b, "arith.extsi", bitsOf(b, x), intType(b, 32));
  MlirValue bits = format.exponentBits == ExponentBits
                       ? shli(b, code, extraBits(format))
                       : decodeRebiased(b, code, format);
  return bitcast(b, bits, f32Type(b));
}

/// Rounds to the top bits of an f32, which it returns in the low bits.
static MlirValue encodeTop(Builder *b, MlirValue x, DtypeFormat format,
                           Known known) {
  int extra = extraBits(format);
  MlirValue bits = bitsOf(b, x);
  if (known == KnownExact)
    return shrui(b, bits, extra);
  // Just under a half carries above a tie; the kept bit carries at one.
  MlirValue odd = masked(b, shrui(b, bits, extra), 1);
  MlirValue rounded = addi(b, plus(b, bits, (1 << (extra - 1)) - 1), odd);
  // A NaN with low bits set could carry, or lose its whole payload.
  if (known == KnownNothing || !((const Target *)b->state)->keepsNansShort) {
    MlirValue isNan = cmpf(b, CmpUno, x, x);
    rounded = choose(b, isNan, ori(b, bits, like(b, bits, QuietBit)), rounded);
  }
  return shrui(b, rounded, extra);
}

/// Rounds the magnitude of an f32. Only the low bits of the result count.
static MlirValue roundMagnitude(Builder *b, MlirValue magnitude,
                                DtypeFormat format) {
  // The pattern after the largest finite one is infinity, or else NaN, so
  // overflow needs no more than a clamp.
  int64_t last = (int64_t)dtypeFormatGetMax(format) +
                 (format.specials != DtypeSpecialsNone);
  MlirValue x = minsi(b, magnitude, like(b, magnitude, asNormal(format, last)));
  MlirValue power = masked(b, x, Infinity);
  power = maxsi(b, power, like(b, x, smallestNormal(format)));

  // The last place of `power << extra` is that of the result, so adding it
  // rounds x and leaves the significand in the low bits. These start out as the
  // even number that corrects the bias of the exponent added below.
  int extra = extraBits(format);
  int64_t rebias =
      -(smallestNormal(format) >> extra) & (int64_t)dtypeLowBits(format.width);
  MlirValue sum =
      addAsFloats(b, x, plus(b, power, (int64_t)extra * ExponentUnit + rebias));
  return addi(b, sum, shrui(b, power, extra));
}

/// Rounds to a format with a short exponent, in the low bits of the result.
static MlirValue encodeRebiased(Builder *b, MlirValue x, DtypeFormat format) {
  MlirValue bits = bitsOf(b, x), magnitude = masked(b, bits, MagnitudeMask);
  MlirValue code = roundMagnitude(b, magnitude, format);
  int64_t signBit = (int64_t)dtypeFormatGetSignBit(format);
  MlirValue sign = masked(b, shrui(b, bits, 32 - format.width), signBit);
  if (format.specials == DtypeSpecialsNanAllOnes)
    return ori(b, code, sign);

  MlirValue zero = like(b, code, 0);
  if (format.specials == DtypeSpecialsNanNegativeZero) {
    MlirValue isZero = cmpi(b, CmpEq, masked(b, code, signBit - 1), zero);
    return ori(b, code, choose(b, isZero, zero, sign));
  }
  MlirValue isNan = cmpi(b, CmpSgt, magnitude, like(b, code, Infinity));
  code = ori(b, code, sign);
  if (format.specials == DtypeSpecialsNone)
    return choose(b, isNan, zero, code);
  return setIf(b, isNan, code, (int64_t)1 << (format.mantissaBits - 1));
}

MlirValue dtypeBuildEncode(Builder *b, MlirValue x, MlirType element,
                           Known known) {
  if (leftToLLVM(b, element))
    return castTo(b, "arith.truncf", x, element);
  DtypeFormat format = dtypeFormatOf(element);
  MlirValue code = format.exponentBits == ExponentBits
                       ? encodeTop(b, x, format, known)
                       : encodeRebiased(b, x, format);
  code = castTo(b, "arith.trunci", code, intType(b, (unsigned)format.width));
  return bitcast(b, code, element);
}
