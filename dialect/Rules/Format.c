// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The table of float formats, and the limits that follow from a format.

#include "dialect/Rules/Format.h"

#include "dialect/Rules/Rounding.h"

#include <string.h>

static const struct {
  const char *name;
  int width, exponentBits, mantissaBits, bias;
  DtypeSpecials specials;
} floats[] = {
    {"f64", 64, 11, 52, 1023, DtypeSpecialsIeee},
    {"f32", 32, 8, 23, 127, DtypeSpecialsIeee},
    {"f16", 16, 5, 10, 15, DtypeSpecialsIeee},
    {"bf16", 16, 8, 7, 127, DtypeSpecialsIeee},
    {"f8E4M3FN", 8, 4, 3, 7, DtypeSpecialsNanAllOnes},
    {"f8E5M2", 8, 5, 2, 15, DtypeSpecialsIeee},
    {"f8E4M3", 8, 4, 3, 7, DtypeSpecialsIeee},
    {"f8E3M4", 8, 3, 4, 3, DtypeSpecialsIeee},
    {"f8E4M3FNUZ", 8, 4, 3, 8, DtypeSpecialsNanNegativeZero},
    {"f8E5M2FNUZ", 8, 5, 2, 16, DtypeSpecialsNanNegativeZero},
    {"f8E4M3B11FNUZ", 8, 4, 3, 11, DtypeSpecialsNanNegativeZero},
    {"f8E8M0FNU", 8, 8, 0, 127, DtypeSpecialsNanAllOnes},
    {"f6E2M3FN", 6, 2, 3, 1, DtypeSpecialsNone},
    {"f6E3M2FN", 6, 3, 2, 3, DtypeSpecialsNone},
    {"f4E2M1FN", 4, 2, 1, 1, DtypeSpecialsNone},
    {"tf32", 19, 8, 10, 127, DtypeSpecialsIeee},
    {"f80", 80, 15, 63, 16383, DtypeSpecialsIeee},
    {"f128", 128, 15, 112, 16383, DtypeSpecialsIeee},
};

DtypeFormat dtypeFloatFormat(const char *name, size_t length) {
  for (size_t i = 0; i < sizeof floats / sizeof *floats; ++i)
    if (strlen(floats[i].name) == length &&
        memcmp(floats[i].name, name, length) == 0)
      return (DtypeFormat){DtypeFamilyFloat,       floats[i].width,
                           floats[i].exponentBits, floats[i].mantissaBits,
                           floats[i].bias,         floats[i].specials};
  return (DtypeFormat){.family = DtypeFamilyNone};
}

DtypeFormat dtypeIntegerFormat(int width, bool isSigned) {
  if (width < 1 || width > DtypeMaxFormatWidth)
    return (DtypeFormat){.family = DtypeFamilyNone};
  DtypeFamily family = isSigned ? DtypeFamilySigned : DtypeFamilyUnsigned;
  return (DtypeFormat){.family = width == 1 ? DtypeFamilyBool : family,
                       .width = width};
}

bool dtypeFormatEqual(DtypeFormat a, DtypeFormat b) {
  return a.family == b.family && a.width == b.width &&
         a.mantissaBits == b.mantissaBits && a.bias == b.bias &&
         a.specials == b.specials;
}

DtypeBits dtypeFormatGetSignBit(DtypeFormat format) {
  bool hasSign = format.family == DtypeFamilySigned ||
                 (format.family == DtypeFamilyFloat && format.mantissaBits > 0);
  return hasSign ? (DtypeBits)1 << (format.width - 1) : 0;
}

DtypeBits dtypeFormatGetMax(DtypeFormat format) {
  DtypeBits ones = dtypeLowBits(format.width) & ~dtypeFormatGetSignBit(format);
  if (format.family != DtypeFamilyFloat)
    return ones;
  if (format.specials == DtypeSpecialsIeee)
    return ones - ((DtypeBits)1 << (format.width - 1 - format.exponentBits));
  return format.specials == DtypeSpecialsNanAllOnes ? ones - 1 : ones;
}

DtypeBits dtypeFormatGetLowest(DtypeFormat format) {
  DtypeBits sign = dtypeFormatGetSignBit(format);
  bool mirrored = format.family == DtypeFamilyFloat && sign;
  return mirrored ? sign | dtypeFormatGetMax(format) : sign;
}

DtypeBits dtypeFormatGetNan(DtypeFormat format) {
  DtypeBits sign = dtypeFormatGetSignBit(format);
  DtypeBits ones = dtypeLowBits(format.width) & ~sign;
  if (format.specials == DtypeSpecialsIeee)
    return ones & ~(dtypeLowBits(format.mantissaBits) >> 1);
  return format.specials == DtypeSpecialsNanAllOnes ? ones : sign;
}

static bool fits(DtypeBits bits, DtypeFormat from, DtypeFormat to) {
  return dtypeConvert(bits, from, to, DtypeOverflowDefault).loss == 0;
}

bool dtypeFormatHolds(DtypeFormat to, DtypeFormat from) {
  if (from.family == DtypeFamilyNone || to.family == DtypeFamilyNone)
    return false;
  // The extremes have the most digits and the largest exponent of a format.
  if (!fits(dtypeFormatGetMax(from), from, to) ||
      !fits(dtypeFormatGetLowest(from), from, to))
    return false;
  if (from.family != DtypeFamilyFloat)
    return fits(0, from, to);
  // Floats also need their smallest step, and a place for the special values.
  return to.family == DtypeFamilyFloat && fits(0, from, to) &&
         fits(1, from, to) && to.mantissaBits >= from.mantissaBits &&
         (to.specials == DtypeSpecialsIeee || to.specials == from.specials ||
          from.specials == DtypeSpecialsNone);
}
