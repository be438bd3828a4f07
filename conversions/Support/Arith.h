// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ops of `arith` as C functions. They work on scalars and vectors alike.
//
// C leaves the order of a call's arguments open, so where two arguments both
// build ops, the order of those ops depends on the compiler. Tests must not.

#ifndef DTYPE_CONVERSIONS_SUPPORT_ARITH_H
#define DTYPE_CONVERSIONS_SUPPORT_ARITH_H

#include "conversions/Support/Builder.h"
#include "conversions/Support/Types.h"

/// Returns the integer `value` in the type of `x`, a splat if that is a vector.
static inline MlirValue like(Builder *b, MlirValue x, int64_t value) {
  return dtypeBuildBits(b, typeOf(x), (DtypeBits)value);
}

static inline MlirValue indexConstant(Builder *b, int64_t value) {
  return dtypeBuildBits(b, indexType(b), (DtypeBits)value);
}

/// Defines `name(b, x, y)`, which builds the `arith` op of that name.
#define BINARY(name)                                                           \
  static inline MlirValue name(Builder *b, MlirValue x, MlirValue y) {         \
    return buildValue(b, "arith." #name, typeOf(x), VALUES(x, y));             \
  }
BINARY(addi)
BINARY(subi)
BINARY(muli)
BINARY(andi)
BINARY(ori)
BINARY(xori)
BINARY(minsi)
BINARY(maxsi)
BINARY(minui)
BINARY(maxui)
BINARY(addf)
BINARY(subf)
BINARY(mulf)
#undef BINARY

/// Defines `name(b, x, count)`, which shifts by a constant.
#define SHIFT(name)                                                            \
  static inline MlirValue name(Builder *b, MlirValue x, int count) {           \
    return buildValue(b, "arith." #name, typeOf(x),                            \
                      VALUES(x, like(b, x, count)));                           \
  }
SHIFT(shli)
SHIFT(shrui)
SHIFT(shrsi)
#undef SHIFT

/// Builds the cast op `name`, to the shape of `x` with another element.
static inline MlirValue castTo(Builder *b, const char *name, MlirValue x,
                               MlirType element) {
  return buildValue(b, name, dtypeWithElement(typeOf(x), element), VALUES(x));
}

static inline MlirValue bitcast(Builder *b, MlirValue x, MlirType element) {
  return castTo(b, "arith.bitcast", x, element);
}

static inline MlirValue choose(Builder *b, MlirValue condition, MlirValue yes,
                               MlirValue no) {
  return buildValue(b, "arith.select", typeOf(yes), VALUES(condition, yes, no));
}

// The predicates of `arith.cmpi` and `arith.cmpf`, in upstream's order.
// clang-format off
typedef enum CmpI {
  CmpEq, CmpNe, CmpSlt, CmpSle, CmpSgt, CmpSge, CmpUlt, CmpUle, CmpUgt, CmpUge
} CmpI;
typedef enum CmpF {
  CmpFalse, CmpOeq, CmpOgt, CmpOge, CmpOlt, CmpOle, CmpOne, CmpOrd,
  CmpUeq, CmpUgtF, CmpUgeF, CmpUltF, CmpUleF, CmpUne, CmpUno, CmpTrue
} CmpF;
// clang-format on

static inline MlirValue compare(Builder *b, const char *name, int predicate,
                                MlirValue x, MlirValue y) {
  return buildValueWith(b, name, dtypeWithElement(typeOf(x), intType(b, 1)),
                        VALUES(x, y),
                        ATTRS({"predicate", i64Attr(b, predicate)}));
}
static inline MlirValue cmpi(Builder *b, CmpI p, MlirValue x, MlirValue y) {
  return compare(b, "arith.cmpi", p, x, y);
}
static inline MlirValue cmpf(Builder *b, CmpF p, MlirValue x, MlirValue y) {
  return compare(b, "arith.cmpf", p, x, y);
}

#endif // DTYPE_CONVERSIONS_SUPPORT_ARITH_H
