// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The table of kinds.

#include "dialect/Rules/Format.h"

#include <string.h>

typedef struct KindRow {
  const char *name;
  DtypeFamily family;
  int size;
} KindRow;

static const KindRow kinds[DtypeNumKinds] = {
    [DtypeKindBool] = {"bool", DtypeFamilyBool, 1},
    [DtypeKindI8] = {"i8", DtypeFamilySigned, 1},
    [DtypeKindU8] = {"u8", DtypeFamilyUnsigned, 1},
    [DtypeKindI16] = {"i16", DtypeFamilySigned, 2},
    [DtypeKindU16] = {"u16", DtypeFamilyUnsigned, 2},
    [DtypeKindI32] = {"i32", DtypeFamilySigned, 4},
    [DtypeKindU32] = {"u32", DtypeFamilyUnsigned, 4},
    [DtypeKindI64] = {"i64", DtypeFamilySigned, 8},
    [DtypeKindU64] = {"u64", DtypeFamilyUnsigned, 8},
    [DtypeKindF8E4M3FN] = {"f8E4M3FN", DtypeFamilyFloat, 1},
    [DtypeKindF8E5M2] = {"f8E5M2", DtypeFamilyFloat, 1},
    [DtypeKindF16] = {"f16", DtypeFamilyFloat, 2},
    [DtypeKindBF16] = {"bf16", DtypeFamilyFloat, 2},
    [DtypeKindF32] = {"f32", DtypeFamilyFloat, 4},
    [DtypeKindF64] = {"f64", DtypeFamilyFloat, 8},
    [DtypeKindVoid] = {"void", DtypeFamilyNone, 0},
    [DtypeKindIndex] = {"index", DtypeFamilySigned, 8},
};

static KindRow rowOf(DtypeKind kind) {
  if (kind < 0 || kind >= DtypeNumKinds)
    return (KindRow){"unknown", DtypeFamilyNone, -1};
  return kinds[kind];
}

const char *dtypeKindGetName(DtypeKind kind) { return rowOf(kind).name; }

DtypeKind dtypeKindParse(const char *name, size_t length) {
  for (DtypeKind kind = 0; kind < DtypeNumKinds; ++kind)
    if (strlen(kinds[kind].name) == length &&
        memcmp(kinds[kind].name, name, length) == 0)
      return kind;
  return DtypeKindUnknown;
}

int dtypeKindGetSize(DtypeKind kind) { return rowOf(kind).size; }

bool dtypeKindIsFloat(DtypeKind kind) {
  return rowOf(kind).family == DtypeFamilyFloat;
}

bool dtypeKindIsSigned(DtypeKind kind) {
  return rowOf(kind).family == DtypeFamilySigned;
}

bool dtypeKindIsUnsigned(DtypeKind kind) {
  return rowOf(kind).family == DtypeFamilyUnsigned;
}

DtypeFormat dtypeKindGetFormat(DtypeKind kind) {
  KindRow row = rowOf(kind);
  if (row.family == DtypeFamilyFloat)
    return dtypeFloatFormat(row.name, strlen(row.name));
  return dtypeIntegerFormat(kind == DtypeKindBool ? 1 : 8 * row.size,
                            row.family == DtypeFamilySigned);
}
