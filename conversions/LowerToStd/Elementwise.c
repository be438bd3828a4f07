// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Elementwise ops and casts. Each is one formula on scalars or vectors, which a
// tensor or an image repeats in its loops.

#include "conversions/LowerToStd/Lower.h"

/// The op for each family of kinds. The gaps are filled in `buildOnIntegers`.
static const struct {
  const char *onFloats, *onSigned, *onUnsigned, *onBool;
} arithmetic[] = {
    [DtypeOpAdd] = {"arith.addf", "arith.addi", "arith.addi", "arith.ori"},
    [DtypeOpSub] = {"arith.subf", "arith.subi", "arith.subi", "arith.xori"},
    [DtypeOpMul] = {"arith.mulf", "arith.muli", "arith.muli", "arith.andi"},
    [DtypeOpDiv] = {"arith.divf", "arith.divsi", "arith.divui", "arith.andi"},
    [DtypeOpRem] = {"arith.remf", "arith.remsi", "arith.remui", "arith.remui"},
    [DtypeOpMin] = {"arith.minimumf", "arith.minsi", "arith.minui",
                    "arith.andi"},
    [DtypeOpMax] = {"arith.maximumf", "arith.maxsi", "arith.maxui",
                    "arith.ori"},
    [DtypeOpNeg] = {.onFloats = "arith.negf"},
    [DtypeOpAbs] = {.onFloats = "math.absf"},
    [DtypeOpSqrt] = {.onFloats = "math.sqrt"},
    [DtypeOpPow] = {.onFloats = "math.powf"},
    [DtypeOpExp] = {.onFloats = "math.exp"},
    [DtypeOpLog] = {.onFloats = "math.log"},
    [DtypeOpSin] = {.onFloats = "math.sin"},
    [DtypeOpCos] = {.onFloats = "math.cos"},
    [DtypeOpTanh] = {.onFloats = "math.tanh"},
};

static const struct {
  CmpF onFloats;
  CmpI onSigned, onUnsigned;
} predicates[] = {
    [DtypePredicateEq] = {CmpOeq, CmpEq, CmpEq},
    [DtypePredicateNe] = {CmpUne, CmpNe, CmpNe},
    [DtypePredicateLt] = {CmpOlt, CmpSlt, CmpUlt},
    [DtypePredicateLe] = {CmpOle, CmpSle, CmpUle},
    [DtypePredicateGt] = {CmpOgt, CmpSgt, CmpUgt},
    [DtypePredicateGe] = {CmpOge, CmpSge, CmpUge},
};

static MlirValue negate(Builder *b, MlirValue x) {
  return subi(b, like(b, x, 0), x);
}

/// Divides by 1 where the machine would trap: by 0, and by -1 for the sake of
/// the lowest value. The remainder is then right already.
static MlirValue buildDivision(Builder *b, const char *name, bool isRemainder,
                               bool isSigned, MlirValue x, MlirValue y) {
  MlirValue zero = like(b, x, 0), byZero = cmpi(b, CmpEq, y, zero);
  MlirValue byMinusOne = isSigned ? cmpi(b, CmpEq, y, like(b, x, -1)) : byZero;
  MlirValue traps = isSigned ? ori(b, byZero, byMinusOne) : byZero;
  MlirValue divisor = choose(b, traps, like(b, x, 1), y);
  MlirValue result = buildValue(b, name, typeOf(x), VALUES(x, divisor));
  if (isRemainder)
    return result;
  if (isSigned)
    result = choose(b, byMinusOne, negate(b, x), result);
  return choose(b, byZero, zero, result);
}

static MlirValue buildOnIntegers(Builder *b, DtypeOpcode code, DtypeKind kind,
                                 Values operands) {
  MlirValue x = operands.items[0];
  bool isSigned = dtypeKindIsSigned(kind), isBool = kind == DtypeKindBool;
  const char *name = isBool     ? arithmetic[code].onBool
                     : isSigned ? arithmetic[code].onSigned
                                : arithmetic[code].onUnsigned;
  if (code == DtypeOpNeg)
    return negate(b, x);
  if (code == DtypeOpAbs)
    return isSigned ? maxsi(b, x, negate(b, x)) : x;
  if (code == DtypeOpRem || (code == DtypeOpDiv && !isBool))
    return buildDivision(b, name, code == DtypeOpRem, isSigned, x,
                         operands.items[1]);
  return buildValue(b, name, typeOf(x), operands);
}

MlirValue dtypeBuildArithmetic(Builder *b, MlirOperation op, DtypeOpcode code,
                               DtypeKind kind, Values operands) {
  if (!dtypeKindIsFloat(kind))
    return buildOnIntegers(b, code, kind, operands);
  return buildValueWith(b, arithmetic[code].onFloats, typeOf(operands.items[0]),
                        operands, ATTRS({"fastmath", attrOf(op, "fastmath")}));
}

static MlirValue buildComparison(Builder *b, const DtypeOp *rule, MlirValue x,
                                 MlirValue y) {
  DtypeKind left = rule->operands[0].kind, right = rule->operands[1].kind;
  if (dtypeKindIsFloat(left))
    return cmpf(b, predicates[rule->mode].onFloats, x, y);
  CmpI onSigned = predicates[rule->mode].onSigned;
  if (dtypeKindIsSigned(left) && dtypeKindIsSigned(right))
    return cmpi(b, onSigned, x, y);
  MlirValue asUnsigned = cmpi(b, predicates[rule->mode].onUnsigned, x, y);
  if (left == right)
    return asUnsigned;
  // An i64 meets a u64. If it is negative, it compares to that as it does to 0.
  MlirValue zero = like(b, x, 0);
  bool leftIsSigned = dtypeKindIsSigned(left);
  MlirValue isNegative = cmpi(b, CmpSlt, leftIsSigned ? x : y, zero);
  MlirValue toZero =
      cmpi(b, onSigned, leftIsSigned ? x : zero, leftIsSigned ? zero : y);
  return choose(b, isNegative, toZero, asUnsigned);
}

static MlirValue buildElement(Builder *b, MlirOperation op,
                              const MlirValue *elements) {
  const DtypeOp *rule = ruleOf(b, op);
  if (rule->code == DtypeOpSelect)
    return choose(b, elements[0], elements[1], elements[2]);
  if (rule->code == DtypeOpCmp)
    return buildComparison(b, rule, elements[0], elements[1]);
  return dtypeBuildArithmetic(b, op, rule->code, rule->result.kind,
                              (Values){elements, numOperands(op)});
}

/// Widens texels to f32, computes there, and rounds to the result's kind.
static MlirValue buildTexel(Builder *b, MlirOperation op,
                            const MlirValue *texels) {
  const DtypeOp *rule = ruleOf(b, op);
  MlirValue wide[MaxNestOperands] = {0};
  for (size_t i = 0; i < rule->numOperands; ++i)
    wide[i] = rule->operands[i].form != DtypeFormImage
                  ? texels[i]
                  : dtypeBuildCast(b, texels[i], rule->operands[i].kind,
                                   DtypeKindF32, false);
  return dtypeBuildCast(b, buildElement(b, op, wide), DtypeKindF32,
                        rule->result.kind, false);
}

/// Replaces `op` by `element` on all elements of its result.
static MlirLogicalResult repeat(Builder *b, MlirOperation op,
                                ElementBuilder element) {
  const DtypeOp *rule = ruleOf(b, op);
  if (rule->result.form == DtypeFormImage)
    return dtypeLowerTexelwise(b, op, element);
  MlirValue operands[MaxNestOperands] = {0};
  Nest nest = {.numLoops = rule->result.rank, .element = element};
  bool onTensors = false;
  for (size_t i = 0; i < rule->numOperands; ++i) {
    operands[i] = operandOf(op, i);
    onTensors |= rule->operands[i].form == DtypeFormTensor;
    for (int rank = rule->operands[i].rank, d = 0; d < rank; ++d)
      nest.loopOf[i][d] = nest.numLoops - rank + d;
  }
  if (onTensors)
    return dtypeReplaceWithTensor(b, op, dtypeBuildNest(b, op, &nest));
  return replaceOp(
      b, op, dtypeBuildSplat(b, element(b, op, operands), resultTypeOf(op)));
}

MlirLogicalResult dtypeLowerElementwise(Builder *b, MlirOperation op) {
  bool isImage = ruleOf(b, op)->result.form == DtypeFormImage;
  return repeat(b, op, isImage ? buildTexel : buildElement);
}

static MlirValue castElement(Builder *b, MlirOperation op, const MlirValue *x) {
  const DtypeOp *rule = ruleOf(b, op);
  return dtypeBuildCast(b, *x, rule->operands[0].kind, rule->result.kind,
                        rule->saturate);
}

static bool keepsElementType(MlirOperation op) {
  return mlirTypeEqual(elementOf(typeOf(operandOf(op, 0))),
                       elementOf(resultTypeOf(op)));
}

MlirLogicalResult dtypeLowerCast(Builder *b, MlirOperation op) {
  const DtypeOp *rule = ruleOf(b, op);
  MlirValue x = operandOf(op, 0);
  if (dtypeOpIsView(rule))
    return replaceOp(b, op, dtypeBuildShapeCast(b, op, x, resultTypeOf(op)));
  if (mlirTypeIsATensor(typeOf(x)) && keepsElementType(op) && !rule->saturate)
    return dtypeReplaceWithTensor(b, op, x);
  return repeat(b, op, castElement);
}

/// `index` has no bits of its own in MLIR, so it goes by way of i64.
static DtypeKind withBits(DtypeKind kind) {
  return kind == DtypeKindIndex ? DtypeKindI64 : kind;
}

/// Regroups the bits of a scalar or vector into the lanes of `to`.
static MlirValue regroup(Builder *b, MlirValue x, const DtypeTypeSpec *from,
                         const DtypeTypeSpec *to) {
  MlirType element = dtypeSignlessType(b->context, withBits(to->kind));
  int64_t fromLanes = dtypeSpecCount(from), toLanes = dtypeSpecCount(to);
  if (from->rank == 0)
    x = buildValue(b, "vector.broadcast",
                   mlirVectorTypeGet(1, &fromLanes, elementOf(typeOf(x))),
                   VALUES(x));
  x = buildValue(b, "vector.bitcast", mlirVectorTypeGet(1, &toLanes, element),
                 VALUES(x));
  return to->rank ? x : extractAt(b, x, 1, &(int64_t){0});
}

static MlirValue bitcastElement(Builder *b, MlirOperation op,
                                const MlirValue *element) {
  const DtypeOp *rule = ruleOf(b, op);
  const DtypeTypeSpec *from = &rule->operands[0], *to = &rule->result;
  MlirValue x =
      dtypeBuildCast(b, *element, from->kind, withBits(from->kind), false);
  if (dtypeSpecSameShape(from, to))
    x = bitcast(b, x, dtypeSignlessType(b->context, withBits(to->kind)));
  else
    x = regroup(b, x, from, to);
  return dtypeBuildCast(b, x, withBits(to->kind), to->kind, false);
}

MlirLogicalResult dtypeLowerBitcast(Builder *b, MlirOperation op) {
  if (mlirTypeEqual(typeOf(operandOf(op, 0)), resultTypeOf(op)))
    return replaceOp(b, op, operandOf(op, 0));
  return repeat(b, op, bitcastElement);
}
