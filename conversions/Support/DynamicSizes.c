// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tensors of different sizes may flow into one place: a broadcast lets the sum
// in a loop grow, and promotion joins unequal sizes as a dynamic one. Upstream
// takes the sizes to be equal in two places, which are spelled differently
// here.

#include "conversions/Support/DynamicSizes.h"

#include "conversions/Support/Patterns.h"

static bool isDynamicTensor(MlirType type) {
  return mlirTypeIsARankedTensor(type) && !mlirShapedTypeHasStaticShape(type);
}

static bool comesFromDialect(MlirValue x) {
  return mlirValueIsAOpResult(x) && hasPrefix(definingOp(x), "dtype.");
}

/// Once canonicalization knows the size of an initial value, it gives that size
/// to every turn of the loop. It does not look through a copy.
static MlirLogicalResult copyInitialValues(Builder *b, MlirOperation loop) {
  MlirOperation yield = mlirBlockGetTerminator(bodyOf(loop, 0));
  intptr_t firstInit = numOperands(loop) - numResults(loop);
  bool changed = false;
  for (intptr_t i = 0; i < numResults(loop); ++i) {
    MlirValue x = operandOf(loop, firstInit + i);
    // A size may become known from an op, or from the lowering of ours.
    bool mayBeSized =
        mlirValueIsAOpResult(x) || comesFromDialect(operandOf(yield, i));
    if (!isDynamicTensor(typeOf(x)) || !mayBeSized ||
        isA(definingOp(x), "bufferization.alloc_tensor"))
      continue;
    x = buildValueWith(b, "bufferization.alloc_tensor", typeOf(x), VALUES(x),
                       ATTRS(SEGMENTS(b, 0, 1, 0)));
    mlirOperationSetOperand(loop, firstInit + i, x);
    changed = true;
  }
  return changed ? success() : failure();
}

/// A select would be lowered element by element, over the sizes of one side.
static MlirLogicalResult selectByBranch(Builder *b, MlirOperation op) {
  MlirValue condition = operandOf(op, 0);
  if (!isDynamicTensor(typeOf(resultOf(op, 0))) ||
      mlirTypeIsATensor(typeOf(condition)))
    return failure();
  MlirOperation branch =
      dtypeBuild(b, (OpSpec){"scf.if", TYPES(typeOf(resultOf(op, 0))),
                             VALUES(condition), .regions = 2});
  for (int side = 0; side < 2; ++side) {
    dtypeBuildBlock(b, branch, side, (Types){0});
    buildEffect(b, "scf.yield", VALUES(operandOf(op, 1 + side)));
  }
  return replaceOp(b, op, resultOf(branch, 0));
}

void dtypeKeepSizesDynamic(MlirOperation root) {
  static const Pattern patterns[] = {{"affine.for", copyInitialValues},
                                     {"scf.for", copyInitialValues},
                                     {"arith.select", selectByBranch}};
  dtypeApplyPatterns(root, patterns, COUNT(patterns), NULL);
}
