// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The two things done to linalg for speed: elementwise chains become one loop,
// and a contraction runs along its rows. Neither changes a result.

#include "conversions/LowerToLLVM/Steps.h"

#include "capi/Glue/Linalg.h"
#include "conversions/Support/Patterns.h"

#include "mlir-c/AffineExpr.h"
#include "mlir-c/AffineMap.h"

enum {
  MaxLoops = 16,
  /// Each fusion copies the body, so a chain without a limit takes square time.
  MaxFusedOps = 128
};

static MlirAffineMap indexingMap(MlirOperation generic, intptr_t operand) {
  return mlirAffineMapAttrGetValue(
      mlirArrayAttrGetElement(attrOf(generic, "indexing_maps"), operand));
}

static MlirLogicalResult decompose(Builder *b, MlirOperation op) {
  return mlirTypeIsATensor(typeOf(operandOf(op, 0)))
             ? dtypeLinalgDecompose(b->rewriter, op)
             : failure();
}

static MlirWalkResult generalize(MlirOperation op, void *builder) {
  Builder *b = builder;
  if (hasPrefix(op, "linalg.")) {
    insertBefore(b, op);
    dtypeLinalgGeneralize(b->rewriter, op);
  }
  return MlirWalkResultAdvance;
}

static bool isLong(MlirOperation generic) {
  intptr_t count = 0;
  FOR_EACH_OP (op, bodyOf(generic, 0))
    if (++count > MaxFusedOps)
      return true;
  return false;
}

static bool isReadOnce(MlirValue tensor) {
  intptr_t reads = 0;
  FOR_EACH_USE (use, tensor)
    if (!isA(mlirOpOperandGetOwner(use), "tensor.dim") && ++reads > 1)
      return false;
  return true;
}

/// Fusing must compute no element twice: the value has one user, outside of any
/// further loop, which reads each element once.
static bool isWorthFusing(MlirOpOperand use) {
  MlirOperation user = mlirOpOperandGetOwner(use);
  MlirValue value = mlirOpOperandGetValue(use);
  MlirOperation producer = definingOp(value);
  return isA(producer, "linalg.generic") && numResults(producer) == 1 &&
         mlirBlockEqual(mlirOperationGetBlock(producer),
                        mlirOperationGetBlock(user)) &&
         isReadOnce(value) && !isLong(producer) && !isLong(user) &&
         mlirAffineMapIsPermutation(
             indexingMap(user, mlirOpOperandGetOperandNumber(use)));
}

MlirLogicalResult dtypeFuseLinalg(MlirOperation module) {
  static const Pattern patterns[] = {{"linalg.softmax", decompose},
                                     {"linalg.pack", decompose},
                                     {"linalg.unpack", decompose}};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), NULL);
  Builder b = dtypeBuilderCreate(module);
  mlirOperationWalk(module, generalize, &b, MlirWalkPostOrder);
  dtypeBuilderDestroy(&b);
  dtypeLinalgFuse(module, isWorthFusing);
  return success();
}

/// Tells whether stepping `loop` moves through the operand by whole rows.
static bool strides(MlirAffineMap map, intptr_t loop) {
  for (intptr_t i = 0; i + 1 < mlirAffineMapGetNumResults(map); ++i)
    if (mlirAffineExprIsFunctionOfDim(mlirAffineMapGetResult(map, i), loop))
      return true;
  return false;
}

/// Makes the last dimension of the output the innermost loop, if every operand
/// is contiguous or constant along it. A matmul becomes i, k, j. The other
/// loops keep their order, so each sum adds its terms as before.
static MlirLogicalResult moveRowLoopInward(Builder *b, MlirOperation op) {
  if (numOperands(op) == 0)
    return failure();
  MlirAffineMap output = indexingMap(op, numOperands(op) - 1);
  intptr_t rank = mlirAffineMapGetNumResults(output);
  intptr_t numLoops = mlirAffineMapGetNumDims(output);
  if (rank == 0 || numLoops > MaxLoops ||
      !mlirAffineMapIsProjectedPermutation(output))
    return failure();
  intptr_t row =
      mlirAffineDimExprGetPosition(mlirAffineMapGetResult(output, rank - 1));
  if (row == numLoops - 1)
    return failure();
  for (intptr_t i = 0; i < numOperands(op); ++i)
    if (strides(indexingMap(op, i), row))
      return failure();

  unsigned order[MaxLoops];
  for (intptr_t i = 0; i < numLoops; ++i)
    order[i] = (unsigned)(i == numLoops - 1 ? row : i + (i >= row));
  dtypeLinalgInterchange(b->rewriter, op, numLoops, order);
  return success();
}

MlirLogicalResult dtypeOrderLinalgLoops(MlirOperation module) {
  static const Pattern patterns[] = {{"linalg.generic", moveRowLoopInward}};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), NULL);
  return success();
}
