// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decodes and encodes numbers with integer arithmetic alone, so that the result
// does not depend on the host's floating point.

#include "dialect/Rules/Rounding.h"

#include <string.h>

static int bitLength(DtypeBits x) {
  uint64_t high = (uint64_t)(x >> 64), low = (uint64_t)x;
  if (high)
    return 128 - __builtin_clzll(high);
  return low ? 64 - __builtin_clzll(low) : 0;
}

/// The bits below the exponent. In `f80` they include the leading one.
static int fractionWidth(DtypeFormat format) {
  return format.mantissaBits ? format.width - 1 - format.exponentBits : 0;
}

static DtypeNumber decodeFloat(DtypeBits bits, DtypeFormat format) {
  DtypeBits sign = dtypeFormatGetSignBit(format), magnitude = bits & ~sign;
  DtypeBits mantissa = bits & dtypeLowBits(format.mantissaBits);
  DtypeNumber number = {.negative = (bits & sign) != 0};
  if (format.specials == DtypeSpecialsNanNegativeZero && bits == sign)
    return (DtypeNumber){.category = DtypeCategoryNan};
  if (magnitude > dtypeFormatGetMax(format)) {
    bool infinite = format.specials == DtypeSpecialsIeee && mantissa == 0;
    number.category = infinite ? DtypeCategoryInfinity : DtypeCategoryNan;
    return number;
  }
  int field = (int)(magnitude >> fractionWidth(format));
  bool normal = field != 0 || format.mantissaBits == 0;
  number.significand =
      mantissa | (normal ? dtypeLowBits(format.mantissaBits) + 1 : 0);
  number.exponent = (normal ? field : 1) - format.bias - format.mantissaBits;
  return number;
}

DtypeNumber dtypeDecode(DtypeBits bits, DtypeFormat format) {
  DtypeBits mask = dtypeLowBits(format.width);
  if (format.family == DtypeFamilyFloat)
    return decodeFloat(bits & mask, format);
  bool negative = (bits & dtypeFormatGetSignBit(format)) != 0;
  return (DtypeNumber){.negative = negative,
                       .significand = (negative ? -bits : bits) & mask};
}

/// Divides by two to the `shift`, to nearest even.
static DtypeRounded shiftToEven(DtypeBits x, int shift) {
  if (shift <= 0)
    return (DtypeRounded){x << -shift, 0};
  if (shift > DtypeMaxFormatWidth)
    return (DtypeRounded){0, DtypeLossInexact};
  DtypeBits half = (DtypeBits)1 << (shift - 1), rest = x & dtypeLowBits(shift);
  DtypeBits kept = x >> (shift - 1) >> 1;
  kept += rest > half || (rest == half && (kept & 1));
  return (DtypeRounded){kept, rest ? DtypeLossInexact : 0};
}

/// Puts an exponent field and a mantissa together.
static DtypeBits pack(DtypeBits field, DtypeBits mantissa, DtypeFormat format) {
  bool storesOne = fractionWidth(format) > format.mantissaBits && field != 0;
  return field << fractionWidth(format) |
         (DtypeBits)storesOne << format.mantissaBits | mantissa;
}

/// Returns the magnitude of what lies beyond the finite values.
static DtypeBits beyondRange(DtypeFormat format, bool clamp) {
  if (clamp || format.specials == DtypeSpecialsNone)
    return dtypeFormatGetMax(format);
  if (format.specials == DtypeSpecialsIeee)
    return pack(dtypeLowBits(format.exponentBits), 0, format);
  return dtypeFormatGetNan(format);
}

/// Rounds the magnitude of a finite number that is not zero.
static DtypeRounded roundMagnitude(DtypeNumber number, DtypeFormat format,
                                   bool clamp) {
  int minField = format.mantissaBits ? 1 : 0;
  int field = number.exponent + bitLength(number.significand) - 1 + format.bias;
  if (field < minField)
    field = minField;
  int lastPlace = field - format.bias - format.mantissaBits;
  DtypeRounded r = shiftToEven(number.significand, lastPlace - number.exponent);
  if (r.bits == 0)
    return (DtypeRounded){0, DtypeLossInexact | DtypeLossUnderflow};
  // The leading digit is 0 in a subnormal, and 2 if the rounding carried.
  field += (int)(r.bits >> format.mantissaBits) - 1;
  r.bits = pack(field, r.bits & dtypeLowBits(format.mantissaBits), format);
  if (field >> format.exponentBits || r.bits > dtypeFormatGetMax(format))
    return (DtypeRounded){beyondRange(format, clamp),
                          DtypeLossInexact | DtypeLossOverflow};
  return r;
}

static DtypeRounded encodeFloat(DtypeNumber number, DtypeFormat format,
                                DtypeOverflow overflow) {
  DtypeBits sign = dtypeFormatGetSignBit(format);
  bool clamp = overflow != DtypeOverflowDefault;
  DtypeRounded r = {0, 0};
  if (number.category == DtypeCategoryNan) {
    if (format.specials == DtypeSpecialsNone)
      return (DtypeRounded){0, DtypeLossSpecial};
    r.bits = dtypeFormatGetNan(format);
  } else if (number.category == DtypeCategoryInfinity) {
    bool stays = format.specials == DtypeSpecialsIeee &&
                 overflow != DtypeOverflowSaturate;
    r.bits = beyondRange(format, clamp && !stays);
    r.loss = stays ? 0 : DtypeLossSpecial;
  } else if (number.significand) {
    r = roundMagnitude(number, format, clamp);
  } else if (!sign) {
    return (DtypeRounded){0, DtypeLossInexact};
  }
  if (!number.negative)
    return r;
  if (!sign && number.category != DtypeCategoryNan)
    return (DtypeRounded){clamp ? 0 : dtypeFormatGetNan(format),
                          DtypeLossInexact | DtypeLossOverflow};
  if (r.bits || format.specials != DtypeSpecialsNanNegativeZero)
    r.bits |= sign;
  return r;
}

static DtypeRounded encodeInteger(DtypeNumber number, DtypeFormat format) {
  DtypeBits limit = number.negative ? dtypeFormatGetLowest(format)
                                    : dtypeFormatGetMax(format);
  if (number.category != DtypeCategoryFinite)
    return (DtypeRounded){number.category == DtypeCategoryNan ? 0 : limit,
                          DtypeLossSpecial};
  if (number.significand == 0)
    return (DtypeRounded){0, 0};
  int digits = bitLength(number.significand) + number.exponent;
  if (digits <= 0)
    return (DtypeRounded){0, DtypeLossInexact | DtypeLossUnderflow};
  DtypeRounded outside = {limit, DtypeLossInexact | DtypeLossOverflow};
  if (digits > format.width)
    return outside;
  int dropped = number.exponent < 0 ? -number.exponent : 0;
  DtypeBits whole = number.significand >> dropped
                                              << (number.exponent + dropped);
  // The pattern of the lowest integer, read as unsigned, is its magnitude.
  if (whole > limit)
    return outside;
  return (DtypeRounded){
      (number.negative ? -whole : whole) & dtypeLowBits(format.width),
      number.significand & dtypeLowBits(dropped) ? DtypeLossInexact : 0};
}

DtypeRounded dtypeEncode(DtypeNumber number, DtypeFormat format,
                         DtypeOverflow overflow) {
  if (format.family == DtypeFamilyFloat)
    return encodeFloat(number, format, overflow);
  DtypeRounded r = encodeInteger(number, format);
  if (format.family == DtypeFamilyBool)
    r.bits = number.category != DtypeCategoryFinite || number.significand != 0;
  return r;
}

DtypeRounded dtypeConvert(DtypeBits bits, DtypeFormat from, DtypeFormat to,
                          DtypeOverflow overflow) {
  DtypeNumber number = dtypeDecode(bits, from);
  DtypeRounded r = dtypeEncode(number, to, overflow);
  if (overflow == DtypeOverflowDefault && from.family != DtypeFamilyFloat &&
      to.family != DtypeFamilyFloat && to.family != DtypeFamilyBool)
    r.bits = (number.negative ? -number.significand : number.significand) &
             dtypeLowBits(to.width);
  return r;
}

double dtypeBitsToDouble(DtypeBits bits, DtypeFormat format) {
  DtypeFormat f64 = dtypeKindGetFormat(DtypeKindF64);
  uint64_t raw = dtypeConvert(bits, format, f64, DtypeOverflowDefault).bits;
  double value;
  memcpy(&value, &raw, sizeof value);
  return value;
}

DtypeBits dtypeBitsFromDouble(double value, DtypeFormat format) {
  DtypeFormat f64 = dtypeKindGetFormat(DtypeKindF64);
  uint64_t raw;
  memcpy(&raw, &value, sizeof raw);
  return dtypeConvert(raw, f64, format, DtypeOverflowDefault).bits;
}
