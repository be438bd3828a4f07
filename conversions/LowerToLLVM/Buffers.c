// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Two ops on buffers that upstream lowers badly. A strided copy would call
// `memrefCopy` from MLIR's runtime, and an alloca in a loop would take more of
// the stack in each round.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/Support/Arena.h"
#include "conversions/Support/Arith.h"
#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Patterns.h"

static bool isDense(MlirValue buffer) {
  MlirAttribute layout = mlirMemRefTypeGetLayout(typeOf(buffer));
  return mlirAttributeIsAAffineMap(layout) &&
         mlirAffineMapIsIdentity(mlirAffineMapAttrGetValue(layout));
}

static bool isUnrankedCopy(MlirOperation op) {
  return isA(op, "memref.copy") &&
         (mlirTypeIsAUnrankedMemRef(typeOf(operandOf(op, 0))) ||
          mlirTypeIsAUnrankedMemRef(typeOf(operandOf(op, 1))));
}

/// Builds a loop over a dimension, moves into it, and returns its index.
static MlirValue enterLoop(Builder *b, MlirValue buffer, intptr_t dimension) {
  MlirValue zero = indexConstant(b, 0), one = indexConstant(b, 1);
  MlirValue size = buildValue(b, "memref.dim", indexType(b),
                              VALUES(buffer, indexConstant(b, dimension)));
  MlirOperation loop =
      dtypeBuild(b, (OpSpec){.name = "scf.for",
                             .operands = VALUES(zero, size, one),
                             .regions = 1});
  MlirBlock body = dtypeBuildBlock(b, loop, 0, TYPES(indexType(b)));
  insertBefore(b, buildEffect(b, "scf.yield", (Values){0}));
  return mlirBlockGetArgument(body, 0);
}

static MlirLogicalResult copyByLoops(Builder *b, MlirOperation op) {
  MlirValue from = operandOf(op, 0), to = operandOf(op, 1);
  if (isDense(from) && isDense(to))
    return failure();
  Arena arena = {0};
  intptr_t rank = mlirShapedTypeGetRank(typeOf(from));
  // The operands of the store: value, buffer and indices.
  MlirValue *operands = NEW(&arena, MlirValue, rank + 2);
  for (intptr_t i = 0; i < rank; ++i)
    operands[i + 2] = enterLoop(b, from, i);
  operands[1] = from;
  operands[0] = buildValue(b, "memref.load", elementOf(typeOf(from)),
                           (Values){operands + 1, rank + 1});
  operands[1] = to;
  buildEffect(b, "memref.store", (Values){operands, rank + 2});
  dtypeArenaDestroy(&arena);
  return eraseOp(b, op);
}

/// The buffer dies with each round of its loop, so all rounds can share one.
static MlirLogicalResult hoistAlloca(Builder *b, MlirOperation op) {
  MlirOperation outermost = op;
  bool inLoop = false;
  for (; hasPrefix(parentOf(outermost), "scf.");
       outermost = parentOf(outermost))
    inLoop |= isA(parentOf(outermost), "scf.for") ||
              isA(parentOf(outermost), "scf.parallel") ||
              isA(parentOf(outermost), "scf.forall");
  if (!inLoop || numOperands(op) > 0)
    return failure();
  mlirRewriterBaseMoveOpBefore(b->rewriter, op, outermost);
  return success();
}

/// LLVM needs a pointer in a numbered address space, an offset and strides.
static bool hasNoAddress(MlirType type) {
  if (!mlirTypeIsAMemRef(type))
    return false;
  Arena arena = {0};
  intptr_t rank = mlirShapedTypeGetRank(type);
  int64_t *layout = NEW(&arena, int64_t, rank + 1);
  bool strided =
      !failed(mlirMemRefTypeGetStridesAndOffset(type, layout, layout + rank));
  dtypeArenaDestroy(&arena);
  MlirAttribute space = mlirMemRefTypeGetMemorySpace(type);
  return !strided ||
         (!mlirAttributeIsNull(space) && !mlirAttributeIsAInteger(space));
}

static bool usesOddBuffer(MlirOperation op) {
  return hasType(op, hasNoAddress);
}

MlirLogicalResult dtypeSimplifyBuffers(MlirOperation module) {
  MlirOperation copy = dtypeFindOp(module, isUnrankedCopy);
  if (!mlirOperationIsNull(copy))
    return dtypeError(locOf(copy), "cannot copy a buffer of unknown rank");
  MlirOperation odd = dtypeFindOp(module, usesOddBuffer);
  if (!mlirOperationIsNull(odd))
    return dtypeError(locOf(odd),
                      "cannot lower %s: a buffer needs a strided layout and a "
                      "numbered memory space",
                      dtypeTypeLabel(dtypeFindType(odd, hasNoAddress)).text);
  static const Pattern patterns[] = {{"memref.copy", copyByLoops},
                                     {"memref.alloca", hoistAlloca}};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), NULL);
  return success();
}
