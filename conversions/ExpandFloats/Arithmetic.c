// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An op on small floats computes in f32, and its result is rounded.
//
// For + - * / and sqrt that is the same as rounding once, because f32 has more
// than twice the digits. A reduction or contraction is one op, and rounds at
// its end. Between two ops marked `contract` the rounding is left out.

#include "conversions/ExpandFloats/Expand.h"

#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Patterns.h"

#include <math.h>

/// Returns the flags of `op` if they include `contract`, and otherwise null.
static MlirAttribute contractFlags(MlirOperation op) {
  MlirAttribute flags = attrOf(op, "fastmath");
  if (mlirAttributeIsNull(flags))
    return flags;
  Label label = dtypeAttributeLabel(flags);
  bool contracts =
      strstr(label.text, "contract") || strstr(label.text, "<fast>");
  return contracts ? flags : (MlirAttribute){NULL};
}

static bool mayContract(MlirOperation op) {
  return !mlirAttributeIsNull(contractFlags(op));
}

static bool usesSmallFloats(MlirOperation op) {
  for (intptr_t i = 0; i < numOperands(op); ++i)
    if (isSmallFloat(typeOf(operandOf(op, i))))
      return true;
  return false;
}

/// Makes the operands of `op` f32. Returns whether it rounded all of them.
static bool widenOperands(Builder *b, MlirOperation op) {
  bool allRounded = true;
  for (intptr_t i = 0; i < numOperands(op); ++i) {
    MlirValue x = operandOf(op, i);
    if (!isSmallFloat(typeOf(x)))
      continue;
    MlirOperation source = definingOp(x);
    bool unrounded = isA(source, "arith.truncf") && mayContract(source) &&
                     mayContract(op) &&
                     formatOf(operandOf(source, 0)).width == 32;
    mlirOperationSetOperand(
        op, i, unrounded ? operandOf(source, 0) : dtypeBuildDecode(b, x));
    allRounded &= !unrounded;
  }
  return allRounded;
}

/// Makes `result` f32, and gives its users the rounded value. With `flags`, the
/// rounding is a cast that a later op may look through.
static void widenResult(Builder *b, MlirValue result, MlirAttribute flags,
                        Known known) {
  MlirType type = typeOf(result), wide = dtypeWithElement(type, f32Type(b));
  // The users wait on a placeholder while the rounding is built on `result`.
  MlirValue placeholder = dtypeBuildBits(b, type, 0);
  mlirRewriterBaseReplaceAllUsesWith(b->rewriter, result, placeholder);
  mlirValueSetType(result, wide);
  replaceOp(b, definingOp(placeholder),
            mlirAttributeIsNull(flags)
                ? dtypeBuildEncode(b, result, elementOf(type), known)
                : buildValueWith(b, "arith.truncf", type, VALUES(result),
                                 ATTRS({"fastmath", flags})));
}

/// Retypes `op` in place, which keeps whatever properties it has.
static MlirLogicalResult widenKnowing(Builder *b, MlirOperation op,
                                      Known known) {
  if (!usesSmallFloats(op))
    return failure();
  // A mask holds its one op and nothing else, so the casts go around the mask.
  MlirOperation outer = isA(parentOf(op), "vector.mask") ? parentOf(op) : op;
  insertBefore(b, outer);
  mlirRewriterBaseStartOpModification(b->rewriter, op);
  if (!widenOperands(b, op))
    known = KnownNothing;
  insertAfter(b, outer);
  for (intptr_t i = 0; i < numResults(op); ++i) {
    if (!isSmallFloat(typeOf(resultOf(op, i))))
      continue;
    widenResult(b, resultOf(outer, i), contractFlags(op), known);
    mlirValueSetType(resultOf(op, i), typeOf(resultOf(outer, i)));
  }
  mlirRewriterBaseFinalizeOpModification(b->rewriter, op);
  return success();
}

static MlirLogicalResult widen(Builder *b, MlirOperation op) {
  return widenKnowing(b, op, KnownNothing);
}

static MlirLogicalResult widenSum(Builder *b, MlirOperation op) {
  return widenKnowing(b, op, KnownSum);
}

static MlirLogicalResult widenExact(Builder *b, MlirOperation op) {
  return widenKnowing(b, op, KnownExact);
}

/// The inputs of a contraction take the type of a wider accumulator.
static MlirLogicalResult widenContraction(Builder *b, MlirOperation op) {
  if (failed(widen(b, op)))
    return failure();
  MlirType accumulator = elementOf(typeOf(resultOf(op, 0)));
  insertBefore(b, isA(parentOf(op), "vector.mask") ? parentOf(op) : op);
  for (intptr_t i = 0; i < 2; ++i) {
    MlirValue x = operandOf(op, i);
    if (formatOf(x).width < dtypeFormatOf(accumulator).width)
      mlirOperationSetOperand(op, i, castTo(b, "arith.extf", x, accumulator));
  }
  return success();
}

/// Returns x + y in f64, rounded to odd. The error comes from Knuth's two-sum.
static MlirValue addToOdd(Builder *b, MlirValue x, MlirValue y) {
  MlirValue sum = addf(b, x, y), yPart = subf(b, sum, x);
  MlirValue xError = subf(b, x, subf(b, sum, yPart));
  MlirValue error = addf(b, xError, subf(b, y, yPart));
  MlirValue inexact =
      cmpf(b, CmpOne, error, dtypeBuildNumber(b, typeOf(sum), 0));
  // An error of the other sign means that the sum was rounded away from zero.
  MlirValue bits = bitsOf(b, sum);
  MlirValue away = shrui(b, xori(b, bits, bitsOf(b, error)), 63);
  MlirValue truncated = subi(b, bits, away);
  MlirValue odd = ori(b, truncated, like(b, bits, 1));
  return bitcast(b, choose(b, inexact, odd, bits), elementOf(typeOf(sum)));
}

/// An fma in f32 would round twice, since its addend can be of any size.
static MlirLogicalResult expandFma(Builder *b, MlirOperation op) {
  if (!usesSmallFloats(op) || mayContract(op))
    return widen(b, op);
  MlirValue x[3];
  for (intptr_t i = 0; i < COUNT(x); ++i)
    x[i] = castTo(b, "arith.extf", dtypeBuildDecode(b, operandOf(op, i)),
                  mlirF64TypeGet(b->context));
  MlirValue sum = addToOdd(b, mulf(b, x[0], x[1]), x[2]);
  MlirType element = elementOf(typeOf(resultOf(op, 0)));
  return replaceOp(b, op, dtypeBuildNarrow(b, sum, element));
}

/// A subnormal of the small type is a normal f32, so the bound is its own.
static MlirLogicalResult expandIsNormal(Builder *b, MlirOperation op) {
  if (!usesSmallFloats(op))
    return failure();
  double smallest = ldexp(1, 1 - formatOf(operandOf(op, 0)).bias);
  MlirValue x = dtypeBuildDecode(b, operandOf(op, 0));
  MlirValue size = buildValue(b, "math.absf", typeOf(x), VALUES(x));
  MlirValue above =
      cmpf(b, CmpOge, size, dtypeBuildNumber(b, typeOf(x), smallest));
  MlirValue finite =
      cmpf(b, CmpOlt, size, dtypeBuildNumber(b, typeOf(x), INFINITY));
  return replaceOp(b, op, andi(b, above, finite));
}

// clang-format off
static const Pattern patterns[] = {
    {"arith.addf", widenSum},       {"arith.subf", widenSum},
    {"arith.mulf", widen},          {"arith.divf", widen},
    {"arith.maximumf", widenExact}, {"arith.minimumf", widenExact},
    {"arith.maxnumf", widenExact},  {"arith.minnumf", widenExact},
    {"arith.negf", widenExact},     {"math.absf", widenExact},
    {"math.copysign", widenExact},  {"math.isnormal", expandIsNormal},
    {"math.fma", expandFma},        {"vector.fma", expandFma},
    {"vector.contract", widenContraction},
    {"vector.reduction", widen},    {"vector.multi_reduction", widen},
    {"vector.outerproduct", widen}, {"vector.scan", widen},
    {"vector.print", widen},        {"arith.cmpf", widen},
    {"arith.fptosi", widen},        {"arith.fptoui", widen},
    {"arith.remf", widen},
    {"math.acos", widen},   {"math.acosh", widen},     {"math.asin", widen},
    {"math.asinh", widen},  {"math.atan", widen},      {"math.atan2", widen},
    {"math.atanh", widen},  {"math.cbrt", widen},      {"math.ceil", widen},
    {"math.clampf", widen}, {"math.cos", widen},       {"math.cosh", widen},
    {"math.erf", widen},    {"math.erfc", widen},      {"math.exp", widen},
    {"math.exp2", widen},   {"math.expm1", widen},     {"math.floor", widen},
    {"math.fpowi", widen},  {"math.isfinite", widen},  {"math.isinf", widen},
    {"math.isnan", widen},  {"math.log", widen},       {"math.log10", widen},
    {"math.log1p", widen},  {"math.log2", widen},      {"math.powf", widen},
    {"math.round", widen},  {"math.roundeven", widen}, {"math.rsqrt", widen},
    {"math.sin", widen},    {"math.sincos", widen},    {"math.sinh", widen},
    {"math.sqrt", widen},   {"math.tan", widen},       {"math.tanh", widen},
    {"math.trunc", widen},
};
// clang-format on

void dtypeExpandArithmetic(MlirOperation root, HalfSupport *half) {
  dtypeApplyPatterns(root, patterns, COUNT(patterns), half);
}

bool dtypeIsFloatArithmetic(MlirOperation op) {
  for (intptr_t i = 0; i < COUNT(patterns); ++i)
    if (isA(op, patterns[i].root))
      return true;
  return false;
}
