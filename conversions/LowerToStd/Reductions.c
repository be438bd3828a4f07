// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reductions and products. Each starts from the identity and takes its terms in
// order, so that a tensor and a vector of the same values give the same bits.

#include "conversions/LowerToStd/Lower.h"

#include "dialect/Rules/Rounding.h"

#include <math.h>

static const struct {
  double identity;
  const char *onFloats, *onSigned, *onUnsigned;
} combiners[] = {
    [DtypeCombinerAdd] = {0, "#vector.kind<add>", "#vector.kind<add>",
                          "#vector.kind<add>"},
    [DtypeCombinerMul] = {1, "#vector.kind<mul>", "#vector.kind<mul>",
                          "#vector.kind<mul>"},
    [DtypeCombinerMin] = {INFINITY, "#vector.kind<minimumf>",
                          "#vector.kind<minsi>", "#vector.kind<minui>"},
    [DtypeCombinerMax] = {-INFINITY, "#vector.kind<maximumf>",
                          "#vector.kind<maxsi>", "#vector.kind<maxui>"},
};

/// A kind without infinities starts from its extremes.
static MlirValue buildIdentity(Builder *b, DtypeCombiner combiner,
                               DtypeKind kind, MlirType type) {
  DtypeFormat f64 = dtypeKindGetFormat(DtypeKindF64);
  DtypeBits identity = dtypeBitsFromDouble(combiners[combiner].identity, f64);
  if (kind == DtypeKindBool)
    return dtypeBuildBits(b, type, combiner == DtypeCombinerMin);
  return dtypeBuildBits(
      b, type,
      dtypeConvert(identity, f64, dtypeKindGetFormat(kind), DtypeOverflowClamp)
          .bits);
}

static MlirAttribute vectorKindOf(Builder *b, DtypeCombiner combiner,
                                  DtypeKind kind) {
  const char *text = dtypeKindIsFloat(kind)    ? combiners[combiner].onFloats
                     : dtypeKindIsSigned(kind) ? combiners[combiner].onSigned
                                               : combiners[combiner].onUnsigned;
  return mlirAttributeParseGet(b->context, str(text));
}

/// Casts operand `i`, or an element of it, to the kind of the accumulator.
static MlirValue widen(Builder *b, MlirOperation op, int i, MlirValue x) {
  const DtypeOp *rule = ruleOf(b, op);
  return dtypeBuildCast(b, x, rule->operands[i].kind, rule->result.kind, false);
}

static MlirValue apply(Builder *b, MlirOperation op, DtypeOpcode code,
                       MlirValue x, MlirValue y) {
  return dtypeBuildArithmetic(b, op, code, ruleOf(b, op)->result.kind,
                              VALUES(x, y));
}

/// Combines all lanes of a vector of one dimension.
static MlirValue reduceLanes(Builder *b, MlirOperation op,
                             DtypeCombiner combiner, MlirValue x) {
  DtypeKind kind = ruleOf(b, op)->result.kind;
  MlirType type = elementOf(typeOf(x));
  return buildValueWith(b, "vector.reduction", type,
                        VALUES(x, buildIdentity(b, combiner, kind, type)),
                        ATTRS({"kind", vectorKindOf(b, combiner, kind)},
                              {"fastmath", attrOf(op, "fastmath")}));
}

static MlirValue combineElement(Builder *b, MlirOperation op,
                                const MlirValue *elements) {
  return apply(b, op, dtypeCombinerGetOpcode(ruleOf(b, op)->mode), elements[1],
               widen(b, op, 0, elements[0]));
}

static MlirValue reduceVector(Builder *b, MlirOperation op) {
  const DtypeOp *rule = ruleOf(b, op);
  MlirType type = resultTypeOf(op);
  MlirValue x = widen(b, op, 0, operandOf(op, 0));
  if (rule->result.rank > 0)
    return buildValueWith(
        b, "vector.multi_reduction", type,
        VALUES(x, buildIdentity(b, rule->mode, rule->result.kind, type)),
        ATTRS({"kind", vectorKindOf(b, rule->mode, rule->result.kind)},
              {"reduction_dims", attrOf(op, "axes")}));
  int64_t lanes = dtypeSpecCount(&rule->operands[0]);
  if (rule->operands[0].rank != 1)
    x = buildValue(b,
                   rule->operands[0].rank == 0 ? "vector.broadcast"
                                               : "vector.shape_cast",
                   mlirVectorTypeGet(1, &lanes, type), VALUES(x));
  return reduceLanes(b, op, rule->mode, x);
}

MlirLogicalResult dtypeLowerReduce(Builder *b, MlirOperation op) {
  const DtypeOp *rule = ruleOf(b, op);
  if (rule->operands[0].form != DtypeFormTensor)
    return replaceOp(b, op, reduceVector(b, op));
  Nest nest = {.numLoops = rule->operands[0].rank,
               .identity = buildIdentity(b, rule->mode, rule->result.kind,
                                         elementOf(resultTypeOf(op))),
               .element = combineElement};
  for (int loop = 0; loop < nest.numLoops; ++loop) {
    nest.loopOf[0][loop] = loop;
    nest.reduces[loop] = dtypeOpReduces(rule, loop);
  }
  return dtypeReplaceWithTensor(b, op, dtypeBuildNest(b, op, &nest));
}

static MlirValue accumulateProduct(Builder *b, MlirOperation op,
                                   const MlirValue *elements) {
  MlirValue x = widen(b, op, 0, elements[0]), y = widen(b, op, 1, elements[1]);
  return apply(b, op, DtypeOpAdd, elements[2], apply(b, op, DtypeOpMul, x, y));
}

/// The loops are those of the batch, the rows, the columns and the sum.
static MlirValue multiplyTensors(Builder *b, MlirOperation op) {
  const DtypeOp *rule = ruleOf(b, op);
  int left = rule->operands[0].rank, right = rule->operands[1].rank;
  int sum = rule->result.rank, batch = sum - (left > 1) - (right > 1);
  Nest nest = {.numLoops = sum + 1,
               .identity = dtypeBuildBits(b, elementOf(resultTypeOf(op)), 0),
               .element = accumulateProduct};
  nest.reduces[sum] = true;
  for (int d = 0; d < left; ++d)
    nest.loopOf[0][d] = d == left - 1 ? sum : batch + d - (left - 2);
  for (int d = 0; d < right - 2; ++d)
    nest.loopOf[1][d] = batch + d - (right - 2);
  nest.loopOf[1][right - 1] = sum - 1;
  nest.loopOf[1][right > 1 ? right - 2 : 0] = sum;
  return dtypeBuildNest(b, op, &nest);
}

/// Returns the sum of the rows of `matrix`, each scaled by a lane of `weights`.
static MlirValue combineRows(Builder *b, MlirOperation op, MlirValue weights,
                             MlirValue matrix) {
  MlirType type = innerTypeOf(typeOf(matrix), 1);
  MlirValue sum = dtypeBuildBits(b, type, 0);
  for (int64_t k = 0; k < mlirShapedTypeGetDimSize(typeOf(matrix), 0); ++k) {
    MlirValue weight = dtypeBuildSplat(b, extractAt(b, weights, 1, &k), type);
    MlirValue row = extractAt(b, matrix, 1, &k);
    sum = apply(b, op, DtypeOpAdd, sum, apply(b, op, DtypeOpMul, weight, row));
  }
  return sum;
}

static MlirValue transpose(Builder *b, MlirValue x) {
  int64_t shape[] = {mlirShapedTypeGetDimSize(typeOf(x), 1),
                     mlirShapedTypeGetDimSize(typeOf(x), 0)};
  MlirAttribute order = mlirDenseI64ArrayGet(b->context, 2, (int64_t[]){1, 0});
  return buildValueWith(b, "vector.transpose",
                        mlirVectorTypeGet(2, shape, elementOf(typeOf(x))),
                        VALUES(x), ATTRS({"permutation", order}));
}

static MlirValue scratchFor(Builder *b, MlirOperation op, MlirType matrix) {
  int64_t shape[] = {mlirShapedTypeGetDimSize(matrix, 0),
                     mlirShapedTypeGetDimSize(matrix, 1)};
  return dtypeBuildScratch(b, op,
                           mlirMemRefTypeContiguousGet(elementOf(matrix), 2,
                                                       shape,
                                                       mlirAttributeGetNull()));
}

static MlirValue loadRow(Builder *b, MlirValue buffer, MlirValue row) {
  int64_t lanes = mlirShapedTypeGetDimSize(typeOf(buffer), 1);
  return buildValue(b, "vector.load",
                    mlirVectorTypeGet(1, &lanes, elementOf(typeOf(buffer))),
                    VALUES(buffer, row, indexConstant(b, 0)));
}

static void storeRow(Builder *b, MlirValue x, MlirValue buffer, MlirValue row) {
  buildEffect(b, "vector.store", VALUES(x, buffer, row, indexConstant(b, 0)));
}

/// Returns a buffer with the product. A loop cannot index the rows of a vector.
static MlirValue multiplyInLoop(Builder *b, MlirOperation op, MlirValue x,
                                MlirValue y) {
  MlirValue rows = scratchFor(b, op, typeOf(x));
  MlirValue product = scratchFor(b, op, resultTypeOf(op));
  for (int64_t i = 0; i < mlirShapedTypeGetDimSize(typeOf(x), 0); ++i)
    storeRow(b, extractAt(b, x, 1, &i), rows, indexConstant(b, i));
  MlirValue row = dtypeEnterLoop(b, rows, 0);
  storeRow(b, combineRows(b, op, loadRow(b, rows, row), y), product, row);
  insertBefore(b, op);
  return product;
}

static MlirValue multiplyMatrices(Builder *b, MlirOperation op, MlirValue x,
                                  MlirValue y) {
  // LLVM takes very long over thousands of unrolled steps.
  enum { MaxUnrolledSteps = 64 };
  int64_t rows = mlirShapedTypeGetDimSize(typeOf(x), 0);
  bool loops = rows * mlirShapedTypeGetDimSize(typeOf(x), 1) > MaxUnrolledSteps;
  MlirValue product = loops ? multiplyInLoop(b, op, x, y) : (MlirValue){NULL};
  MlirValue result = dtypeBuildBits(b, resultTypeOf(op), 0);
  for (int64_t i = 0; i < rows; ++i) {
    MlirValue row = loops ? loadRow(b, product, indexConstant(b, i))
                          : combineRows(b, op, extractAt(b, x, 1, &i), y);
    result = insertAt(b, row, result, 1, &i);
  }
  return result;
}

/// vector.contract would do this with fused multiply-adds, which round less.
static MlirValue multiplyVectors(Builder *b, MlirOperation op) {
  // Read by rows, columns are the transpose, and (AB)' is B'A'.
  int first = dtypeOpIsColumnMajor(ruleOf(b, op));
  MlirValue x = widen(b, op, first, operandOf(op, first));
  MlirValue y = widen(b, op, !first, operandOf(op, !first));
  bool xIsFlat = mlirShapedTypeGetRank(typeOf(x)) == 1;
  bool yIsFlat = mlirShapedTypeGetRank(typeOf(y)) == 1;
  if (xIsFlat && yIsFlat)
    return reduceLanes(b, op, DtypeCombinerAdd, apply(b, op, DtypeOpMul, x, y));
  if (xIsFlat)
    return combineRows(b, op, x, y);
  if (yIsFlat)
    return combineRows(b, op, y, transpose(b, x));
  return multiplyMatrices(b, op, x, y);
}

MlirLogicalResult dtypeLowerMatmul(Builder *b, MlirOperation op) {
  if (ruleOf(b, op)->operands[0].form == DtypeFormTensor)
    return dtypeReplaceWithTensor(b, op, multiplyTensors(b, op));
  return replaceOp(b, op, multiplyVectors(b, op));
}
