// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Encodes the numbers of a `dtype.constant`, and refuses those that do not fit.

#include "dialect/Rules/Literal.h"

#include "dialect/Rules/Rounding.h"

#include <string.h>

static bool encode(DtypeLiteral literal, DtypeKind kind, uint64_t *bits,
                   DtypeReason *why) {
  DtypeFormat format = dtypeKindGetFormat(kind);
  DtypeNumber number = {.significand = literal.integer};
  if (literal.syntax == DtypeLiteralFloat) {
    if (format.family != DtypeFamilyFloat)
      return dtypeRefuse(why, "expected an integer for %s",
                         dtypeKindGetName(kind));
    DtypeFormat f64 = dtypeKindGetFormat(DtypeKindF64);
    number = dtypeDecode(dtypeBitsFromDouble(literal.real, f64), f64);
  }
  number.negative = literal.negative;
  DtypeRounded rounded = dtypeEncode(number, format, DtypeOverflowDefault);
  bool fits = !literal.overflows &&
              !(rounded.loss & (DtypeLossOverflow | DtypeLossSpecial));
  *bits = rounded.bits;
  if (literal.syntax == DtypeLiteralBits && !literal.negative) {
    fits = literal.integer <= dtypeLowBits(format.width);
    *bits = literal.integer;
  }
  return fits || dtypeRefuse(why, "the number does not fit in %s",
                             dtypeKindGetName(kind));
}

bool dtypeLiteralsEncode(const DtypeLiteral *literals, size_t count,
                         const int64_t *shape, size_t rank,
                         const DtypeTypeSpec *type, uint64_t *bits,
                         DtypeReason *why) {
  if (!dtypeSpecIsValue(type) || !dtypeSpecIsStatic(type) ||
      type->kind == DtypeKindVoid)
    return dtypeRefuse(why, "a constant must be a value of a static shape");
  bool splat = rank == 0 && count == 1;
  bool shaped =
      count == 0 || (rank == (size_t)type->rank &&
                     !memcmp(shape, type->shape, rank * sizeof *shape));
  if (!splat && !(shaped && (int64_t)count == dtypeSpecCount(type)))
    return dtypeRefuse(why, "the numbers do not form %s",
                       dtypeSpecPhrase(type).text);
  for (size_t i = 0; i < count; ++i)
    if (!encode(literals[i], type->kind, &bits[i], why))
      return false;
  return true;
}
