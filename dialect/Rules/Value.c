// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Typed values: the public face of the rounding that folders use.

#include "dtype-c/Rules/Value.h"

#include "dialect/Rules/Rounding.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a value's bytes are the first bytes of its bits");

static const DtypeValue none = {DtypeKindUnknown, 0};

static bool hasValues(DtypeKind kind) { return dtypeKindGetSize(kind) > 0; }

DtypeValue dtypeValueOfInt64(int64_t number) {
  return (DtypeValue){DtypeKindI64, (uint64_t)number};
}

DtypeValue dtypeValueOfUInt64(uint64_t number) {
  return (DtypeValue){DtypeKindU64, number};
}

DtypeValue dtypeValueOfDouble(double number) {
  return dtypeValueLoad(DtypeKindF64, &number);
}

DtypeValue dtypeValueCast(DtypeValue value, DtypeKind kind, bool saturate) {
  if (!hasValues(value.kind) || !hasValues(kind))
    return none;
  if (value.kind == kind && !saturate)
    return value;
  DtypeRounded rounded = dtypeConvert(
      value.bits, dtypeKindGetFormat(value.kind), dtypeKindGetFormat(kind),
      saturate ? DtypeOverflowSaturate : DtypeOverflowDefault);
  return (DtypeValue){kind, (uint64_t)rounded.bits};
}

int64_t dtypeValueGetInt64(DtypeValue value) {
  return (int64_t)dtypeValueCast(value, DtypeKindI64, false).bits;
}

uint64_t dtypeValueGetUInt64(DtypeValue value) {
  return dtypeValueCast(value, DtypeKindU64, false).bits;
}

double dtypeValueGetDouble(DtypeValue value) {
  double number = 0;
  dtypeValueStore(dtypeValueCast(value, DtypeKindF64, false), &number);
  return number;
}

DtypeValue dtypeValueLoad(DtypeKind kind, const void *address) {
  if (!hasValues(kind))
    return none;
  uint64_t bits = 0;
  memcpy(&bits, address, dtypeKindGetSize(kind));
  return (DtypeValue){kind, kind == DtypeKindBool ? bits != 0 : bits};
}

void dtypeValueStore(DtypeValue value, void *address) {
  if (hasValues(value.kind))
    memcpy(address, &value.bits, dtypeKindGetSize(value.kind));
}

DtypeValue dtypeKindGetLimit(DtypeKind kind, DtypeLimit limit) {
  DtypeFormat format = dtypeKindGetFormat(kind);
  if (!hasValues(kind) ||
      (limit >= DtypeLimitSmallestNormal && !dtypeKindIsFloat(kind)))
    return none;
  DtypeNumber epsilon = {.significand = 1, .exponent = -format.mantissaBits};
  switch (limit) {
  case DtypeLimitLowest:
    return (DtypeValue){kind, dtypeFormatGetLowest(format)};
  case DtypeLimitMax:
    return (DtypeValue){kind, dtypeFormatGetMax(format)};
  case DtypeLimitSmallest:
    return (DtypeValue){kind, 1};
  case DtypeLimitSmallestNormal:
    return (DtypeValue){kind, UINT64_C(1) << format.mantissaBits};
  case DtypeLimitEpsilon:
    return (DtypeValue){
        kind, dtypeEncode(epsilon, format, DtypeOverflowDefault).bits};
  }
  return none;
}
