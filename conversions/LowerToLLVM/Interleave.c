// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rounding to bf16 after each op makes long chains of dependent instructions.
// LLVM interleaves a large loop little, so the processor would wait on them.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/Support/Patterns.h"

/// Below this many rounds, too much of the work would fall to the remainder.
enum { MinRounds = 128 };

static bool isShort(MlirOperation loop) {
  MlirOperation bound = definingOp(operandOf(loop, 1));
  return isA(bound, "arith.constant") &&
         mlirIntegerAttrGetValueInt(attrOf(bound, "value")) < MinRounds;
}

static MlirLogicalResult interleave(Builder *b, MlirOperation loop) {
  if (numResults(loop) > 0 || hasAttr(loop, "loop_annotation") || isShort(loop))
    return failure();
  int roundings = 0;
  FOR_EACH_OP (op, bodyOf(loop, 0)) {
    if (mlirOperationGetNumRegions(op) > 0)
      return failure();
    roundings += hasPrefix(op, "arith.") && hasAttr(op, "fastmath") &&
                 mlirTypeIsABF16(typeOf(resultOf(op, 0)));
  }
  if (roundings < 2)
    return failure();
  mlirOperationSetDiscardableAttributeByName(
      loop, str("loop_annotation"),
      mlirAttributeParseGet(
          b->context,
          str("#llvm.loop_annotation<interleave = <count = 4 : i32>>")));
  return success();
}

MlirLogicalResult dtypeInterleaveLoops(MlirOperation module) {
  static const Pattern patterns[] = {{"scf.for", interleave}};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), NULL);
  return success();
}
