// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops on tensors that upstream does not bufferize, and a softmax on buffers,
// which it can take apart only on tensors.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/Support/Arena.h"
#include "conversions/Support/Arith.h"
#include "conversions/Support/DynamicSizes.h"
#include "conversions/Support/Loop.h"
#include "conversions/Support/Patterns.h"

static bool hasSign(MlirType type) {
  return mlirTypeIsAInteger(type) && !mlirIntegerTypeIsSignless(type);
}

static MlirLogicalResult bitcastElements(Builder *b, MlirOperation op) {
  MlirValue x = operandOf(op, 0);
  MlirType type = typeOf(resultOf(op, 0));
  if (hasSign(elementOf(typeOf(x))) || hasSign(elementOf(type)))
    return failure();
  return replaceOp(b, op, buildValue(b, "arith.bitcast", type, VALUES(x)));
}

static intptr_t rankOf(MlirValue x) { return mlirShapedTypeGetRank(typeOf(x)); }

static MlirValue sizeOf(Builder *b, MlirValue tensor, intptr_t dim) {
  return buildValue(b, "tensor.dim", indexType(b),
                    VALUES(tensor, indexConstant(b, dim)));
}

/// A gather or scatter. It pairs each element of a tensor of slices with one of
/// a whole tensor. The leading dimensions of the slices are those of `indices`,
/// and the rest are those of the whole, with or without the indexed ones.
typedef struct Transfer {
  bool gathers;
  MlirValue source, indices;
  /// The dimensions of the whole that `indices` has coordinates for.
  MlirAttribute dims;
  intptr_t wholeRank, slicesRank;
  /// The variables of the loops over the slices.
  MlirValue *position;
} Transfer;

/// Returns the place of `dim` among the indexed dimensions, or -1.
static intptr_t findIndexed(const Transfer *t, intptr_t dim) {
  for (intptr_t i = 0; i < mlirDenseArrayGetNumElements(t->dims); ++i)
    if (mlirDenseI64ArrayGetElement(t->dims, i) == dim)
      return i;
  return -1;
}

/// Returns the dimension of the slices for one of the whole that is not
/// indexed.
static intptr_t sliceDimOf(const Transfer *t, intptr_t dim) {
  intptr_t leading = rankOf(t->indices) - 1, result = leading + dim;
  if (t->slicesRank < leading + t->wholeRank)
    for (intptr_t i = 0; i < dim; ++i)
      result -= findIndexed(t, i) >= 0;
  return result;
}

/// Builds an op whose operands are `first`, and then `count` of `rest`.
static MlirValue buildIndexed(Builder *b, const char *name, MlirType type,
                              Values first, const MlirValue *rest,
                              intptr_t count) {
  MlirValue *operands = NEW(b->state, MlirValue, first.size + count);
  for (intptr_t i = 0; i < first.size + count; ++i)
    operands[i] = i < first.size ? first.items[i] : rest[i - first.size];
  return buildValue(b, name, type, (Values){operands, first.size + count});
}

static MlirValue extract(Builder *b, MlirValue tensor, const MlirValue *at) {
  return buildIndexed(b, "tensor.extract", elementOf(typeOf(tensor)),
                      VALUES(tensor), at, rankOf(tensor));
}

static MlirValue readCoordinate(Builder *b, const Transfer *t, intptr_t place) {
  intptr_t leading = rankOf(t->indices) - 1;
  MlirValue *at = NEW(b->state, MlirValue, leading + 1);
  memcpy(at, t->position, leading * sizeof *at);
  at[leading] = indexConstant(b, place);
  MlirValue x = extract(b, t->indices, at);
  return mlirTypeIsAIndex(typeOf(x))
             ? x
             : castTo(b, "arith.index_cast", x, indexType(b));
}

static MlirValue moveElement(Builder *b, const Transfer *t, MlirValue target) {
  MlirValue *inWhole = NEW(b->state, MlirValue, t->wholeRank);
  for (intptr_t dim = 0; dim < t->wholeRank; ++dim) {
    intptr_t place = findIndexed(t, dim);
    inWhole[dim] = place < 0 ? t->position[sliceDimOf(t, dim)]
                             : readCoordinate(b, t, place);
  }
  MlirValue x = extract(b, t->source, t->gathers ? inWhole : t->position);
  return buildIndexed(b, "tensor.insert", typeOf(target), VALUES(x, target),
                      t->gathers ? t->position : inWhole, rankOf(target));
}

/// Builds the loops over the slices from `dim` on, which carry `target`.
static MlirValue moveElements(Builder *b, const Transfer *t, intptr_t dim,
                              MlirValue target) {
  if (dim == t->slicesRank)
    return moveElement(b, t, target);
  MlirValue size = sizeOf(b, t->gathers ? target : t->source, dim);
  MlirOperation loop = dtypeBuildLoop(b, size, VALUES(target));
  t->position[dim] = mlirBlockGetArgument(bodyOf(loop, 0), 0);
  target = mlirBlockGetArgument(bodyOf(loop, 0), 1);
  dtypeFinishLoop(b, loop, VALUES(moveElements(b, t, dim + 1, target)));
  return resultOf(loop, 0);
}

static MlirLogicalResult gather(Builder *b, MlirOperation op) {
  MlirValue whole = operandOf(op, 0), indices = operandOf(op, 1);
  MlirType type = typeOf(resultOf(op, 0));
  intptr_t rank = mlirShapedTypeGetRank(type);
  Transfer t = {true,
                whole,
                indices,
                attrOf(op, "gather_dims"),
                rankOf(whole),
                rank,
                NEW(b->state, MlirValue, rank)};
  MlirValue *sizes = NEW(b->state, MlirValue, rank);
  intptr_t count = 0;
  for (intptr_t dim = 0; dim + 1 < rankOf(indices); ++dim)
    if (mlirShapedTypeIsDynamicDim(type, dim))
      sizes[count++] = sizeOf(b, indices, dim);
  for (intptr_t dim = 0; dim < t.wholeRank; ++dim)
    if (findIndexed(&t, dim) < 0 &&
        mlirShapedTypeIsDynamicDim(typeOf(whole), dim))
      sizes[count++] = sizeOf(b, whole, dim);
  MlirValue empty = buildValue(b, "tensor.empty", type, (Values){sizes, count});
  return replaceOp(b, op, moveElements(b, &t, 0, empty));
}

static MlirLogicalResult scatter(Builder *b, MlirOperation op) {
  MlirValue slices = operandOf(op, 0), whole = operandOf(op, 1);
  Transfer t = {false,
                slices,
                operandOf(op, 2),
                attrOf(op, "scatter_dims"),
                rankOf(whole),
                rankOf(slices),
                NEW(b->state, MlirValue, rankOf(slices))};
  return replaceOp(b, op, moveElements(b, &t, 0, whole));
}

/// The result is complete before it is copied, so the buffers may be the same.
static MlirLogicalResult softmaxOnTensors(Builder *b, MlirOperation op) {
  MlirValue in = operandOf(op, 0), out = operandOf(op, 1);
  if (!mlirTypeIsAMemRef(typeOf(in)) || !mlirTypeIsAMemRef(typeOf(out)))
    return failure();
  int64_t *shape = NEW(b->state, int64_t, rankOf(in));
  for (intptr_t dim = 0; dim < rankOf(in); ++dim)
    shape[dim] = mlirShapedTypeGetDimSize(typeOf(in), dim);
  MlirType type = mlirRankedTensorTypeGet(
      rankOf(in), shape, elementOf(typeOf(in)), mlirAttributeGetNull());
  MlirAttribute unit = mlirUnitAttrGet(b->context);
  MlirValue x = buildValueWith(b, "bufferization.to_tensor", type, VALUES(in),
                               ATTRS({"restrict", unit}));
  x = buildValueWith(b, "linalg.softmax", type, VALUES(x, x),
                     ATTRS({"dimension", attrOf(op, "dimension")}));
  dtypeBuild(b, (OpSpec){.name = "bufferization.materialize_in_destination",
                         .operands = VALUES(x, out),
                         .attrs = ATTRS({"writable", unit})});
  return eraseOp(b, op);
}

/// A tensor argument is never written, so a value meant for it stays where it
/// is.
static MlirLogicalResult spareArgument(Builder *b, MlirOperation op) {
  MlirValue x = operandOf(op, 0), target = operandOf(op, 1);
  if (numResults(op) == 0 || !mlirValueIsABlockArgument(target) ||
      !isA(mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(target)),
           "func.func") ||
      mlirOpOperandIsNull(mlirValueGetFirstUse(resultOf(op, 0))))
    return failure();
  return replaceOp(b, op,
                   buildValue(b, "tensor.cast", typeOf(target), VALUES(x)));
}

static const Pattern patterns[] = {
    {"bufferization.materialize_in_destination", spareArgument},
    {"linalg.softmax", softmaxOnTensors},
    {"tensor.bitcast", bitcastElements},
    {"tensor.gather", gather},
    {"tensor.scatter", scatter},
};

MlirLogicalResult dtypeSimplifyTensors(MlirOperation module) {
  Arena arena = {0};
  dtypeKeepSizesDynamic(module);
  dtypeApplyPatterns(module, patterns, COUNT(patterns), &arena);
  dtypeArenaDestroy(&arena);
  return success();
}
