// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An op on tensors becomes one linalg.generic, and no operand is copied.
//
// A size that is statically 1 is stretched by an indexing map. A dynamic size
// may turn out to be 1 as well, which no map can express: such an operand is
// read by tensor.extract, at an index that stays 0 if it is.

#include "conversions/LowerToStd/Lower.h"

#include "conversions/Support/Diagnostics.h"

#include "mlir-c/AffineExpr.h"
#include "mlir-c/AffineMap.h"

MlirValue dtypeBuildSize(Builder *b, MlirValue shaped, int dimension) {
  MlirType type = typeOf(shaped);
  if (!mlirShapedTypeIsDynamicDim(type, dimension))
    return indexConstant(b, mlirShapedTypeGetDimSize(type, dimension));
  return buildValue(b, mlirTypeIsATensor(type) ? "tensor.dim" : "memref.dim",
                    indexType(b), VALUES(shaped, indexConstant(b, dimension)));
}

void dtypeBuildCheck(Builder *b, MlirOperation op, MlirValue condition,
                     const char *problem) {
  Label message = {""};
  dtypeLabelAppend(str(nameOf(op)), &message);
  dtypeLabelAppend(str(": "), &message);
  dtypeLabelAppend(str(problem), &message);
  MlirAttribute text = mlirStringAttrGet(b->context, str(message.text));
  dtypeBuild(b, (OpSpec){"cf.assert", .operands = VALUES(condition),
                         .attrs = ATTRS({"msg", text})});
}

MlirValue dtypeBuildSlice(Builder *b, MlirValue tensor, const int64_t *indices,
                          MlirType type) {
  int rank = (int)mlirShapedTypeGetRank(typeOf(tensor));
  int fixed = rank - (int)mlirShapedTypeGetRank(type), numDynamic = 0;
  MlirValue operands[1 + DtypeMaxSpecRank] = {tensor};
  int64_t offsets[DtypeMaxSpecRank] = {0}, sizes[DtypeMaxSpecRank],
          strides[DtypeMaxSpecRank];
  if (indices)
    memcpy(offsets, indices, fixed * sizeof *indices);
  for (int d = 0; d < rank; ++d) {
    sizes[d] = d < fixed ? 1 : mlirShapedTypeGetDimSize(type, d - fixed);
    strides[d] = 1;
    if (sizes[d] == DTYPE_DYNAMIC)
      operands[++numDynamic] = dtypeBuildSize(b, tensor, d);
  }
  return buildValueWith(
      b, "tensor.extract_slice", type, (Values){operands, 1 + numDynamic},
      ATTRS({"static_offsets", mlirDenseI64ArrayGet(b->context, rank, offsets)},
            {"static_sizes", mlirDenseI64ArrayGet(b->context, rank, sizes)},
            {"static_strides", mlirDenseI64ArrayGet(b->context, rank, strides)},
            SEGMENTS(b, 1, 0, numDynamic, 0)));
}

/// A size becomes static by a slice. Canonicalization would push a tensor.cast
/// into the ops before it, and so past the check.
MlirValue dtypeBuildShapeCast(Builder *b, MlirOperation op, MlirValue shaped,
                              MlirType type) {
  if (mlirTypeEqual(typeOf(shaped), type))
    return shaped;
  bool checked = false;
  for (int d = 0; d < mlirShapedTypeGetRank(type); ++d) {
    if (!mlirShapedTypeIsDynamicDim(typeOf(shaped), d) ||
        mlirShapedTypeIsDynamicDim(type, d))
      continue;
    MlirValue size = dtypeBuildSize(b, shaped, d);
    MlirValue declared = indexConstant(b, mlirShapedTypeGetDimSize(type, d));
    dtypeBuildCheck(b, op, cmpi(b, CmpEq, size, declared),
                    "a size differs from the declared one");
    checked = true;
  }
  if (checked && mlirTypeIsATensor(type))
    return dtypeBuildSlice(b, shaped, NULL, type);
  return buildValue(b, mlirTypeIsATensor(type) ? "tensor.cast" : "memref.cast",
                    type, VALUES(shaped));
}

MlirLogicalResult dtypeReplaceWithTensor(Builder *b, MlirOperation op,
                                         MlirValue tensor) {
  MlirType type = resultTypeOf(op);
  return replaceOp(b, op,
                   mlirTypeIsATensor(type)
                       ? dtypeBuildShapeCast(b, op, tensor, type)
                       : buildValue(b, "tensor.extract", type, VALUES(tensor)));
}

//===----------------------------------------------------------------------===//
// The sizes of the loops
//===----------------------------------------------------------------------===//

/// One dimension of one operand.
typedef struct Dimension {
  int operand, index;
  int64_t size;
} Dimension;

typedef struct Sizes {
  int64_t known[MaxLoops];
  /// For the loops whose size is dynamic.
  MlirValue dynamic[MaxLoops];
  /// For the dimensions that may have to stretch: whether they do.
  MlirValue stretches[MaxNestOperands][DtypeMaxSpecRank];
  /// The operand has such a dimension.
  bool gathered[MaxNestOperands];
} Sizes;

/// Lists the dimensions that have a say in the size of a loop.
static int listDimensions(const DtypeOp *rule, const Nest *nest, int loop,
                          Dimension *list) {
  int count = 0;
  for (int i = 0; i < (int)rule->numOperands; ++i)
    for (int d = 0; d < rule->operands[i].rank; ++d) {
      int64_t size = rule->operands[i].shape[d];
      if (nest->loopOf[i][d] == loop && (size != 1 || nest->reduces[loop]))
        list[count++] = (Dimension){i, d, size};
    }
  return count;
}

static bool areOneDimension(MlirOperation op, const Dimension *list,
                            int count) {
  for (int i = 1; i < count; ++i)
    if (list[i].index != list[0].index ||
        !mlirValueEqual(operandOf(op, list[i].operand),
                        operandOf(op, list[0].operand)))
      return false;
  return true;
}

static void sizeLoop(Builder *b, MlirOperation op, const Nest *nest, int loop,
                     Sizes *sizes) {
  Dimension list[MaxNestOperands];
  int count = listDimensions(ruleOf(b, op), nest, loop, list);
  if (count > 0 && areOneDimension(op, list, count))
    count = 1;
  int64_t known = count ? DTYPE_DYNAMIC : 1;
  for (int i = 0; i < count; ++i)
    known = list[i].size == DTYPE_DYNAMIC ? known : list[i].size;
  sizes->known[loop] = known;

  MlirValue own[MaxNestOperands] = {0}, size = {NULL};
  for (int i = 0; i < count; ++i) {
    if (list[i].size != DTYPE_DYNAMIC)
      continue;
    own[i] = dtypeBuildSize(b, operandOf(op, list[i].operand), list[i].index);
    if (mlirValueIsNull(size))
      size = known == DTYPE_DYNAMIC ? own[i] : indexConstant(b, known);
    else if (known == DTYPE_DYNAMIC && !nest->reduces[loop])
      size = choose(b, cmpi(b, CmpEq, size, like(b, size, 1)), own[i], size);
  }
  sizes->dynamic[loop] = size;

  for (int i = 0; i < count; ++i) {
    if (mlirValueIsNull(own[i]) || mlirValueEqual(own[i], size))
      continue;
    MlirValue fits = cmpi(b, CmpEq, own[i], size);
    if (nest->reduces[loop]) {
      dtypeBuildCheck(b, op, fits, "the inner sizes differ");
      continue;
    }
    MlirValue stretches = cmpi(b, CmpEq, own[i], like(b, size, 1));
    dtypeBuildCheck(b, op, ori(b, fits, stretches),
                    "the sizes do not broadcast");
    sizes->stretches[list[i].operand][list[i].index] = stretches;
    sizes->gathered[list[i].operand] = true;
  }
}

//===----------------------------------------------------------------------===//
// The linalg.generic
//===----------------------------------------------------------------------===//

/// The operands of a linalg.generic. Beside the op's own there are the output,
/// and at most one that only carries a size.
typedef struct Generic {
  int count;
  MlirValue operands[MaxNestOperands + 2];
  MlirType elements[MaxNestOperands + 2];
  MlirAttribute maps[MaxNestOperands + 2];
} Generic;

static void addOperand(Builder *b, Generic *generic, const Nest *nest,
                       const Sizes *sizes, MlirValue tensor, const int *loops) {
  MlirAffineExpr indices[DtypeMaxSpecRank];
  int rank = (int)mlirShapedTypeGetRank(typeOf(tensor));
  for (int d = 0; d < rank; ++d)
    indices[d] = mlirShapedTypeGetDimSize(typeOf(tensor), d) == 1 &&
                         sizes->known[loops[d]] != 1
                     ? mlirAffineConstantExprGet(b->context, 0)
                     : mlirAffineDimExprGet(b->context, loops[d]);
  generic->operands[generic->count] = tensor;
  generic->elements[generic->count] = elementOf(typeOf(tensor));
  generic->maps[generic->count++] = mlirAffineMapAttrGet(
      mlirAffineMapGet(b->context, nest->numLoops, 0, rank, indices));
}

/// Gives an operand the static sizes of its loops, before linalg does so with a
/// tensor.cast.
static MlirValue withKnownSizes(Builder *b, MlirValue tensor,
                                const Sizes *sizes, const int *loops) {
  int64_t shape[DtypeMaxSpecRank];
  int rank = (int)mlirShapedTypeGetRank(typeOf(tensor));
  for (int d = 0; d < rank; ++d)
    shape[d] = mlirShapedTypeIsDynamicDim(typeOf(tensor), d)
                   ? sizes->known[loops[d]]
                   : mlirShapedTypeGetDimSize(typeOf(tensor), d);
  MlirType type = mlirRankedTensorTypeGet(
      rank, shape, elementOf(typeOf(tensor)), mlirAttributeGetNull());
  return mlirTypeEqual(type, typeOf(tensor))
             ? tensor
             : dtypeBuildSlice(b, tensor, NULL, type);
}

static MlirValue buildEmpty(Builder *b, const Sizes *sizes, const int *loops,
                            int rank, MlirType element) {
  int64_t shape[DtypeMaxSpecRank];
  MlirValue dynamic[DtypeMaxSpecRank];
  int numDynamic = 0;
  for (int d = 0; d < rank; ++d) {
    shape[d] = sizes->known[loops[d]];
    if (shape[d] == DTYPE_DYNAMIC)
      dynamic[numDynamic++] = sizes->dynamic[loops[d]];
  }
  MlirType type =
      mlirRankedTensorTypeGet(rank, shape, element, mlirAttributeGetNull());
  return buildValue(b, "tensor.empty", type, (Values){dynamic, numDynamic});
}

MlirOperation dtypeBuildFill(Builder *b, MlirValue scalar, MlirValue shaped) {
  MlirType type = typeOf(shaped);
  MlirOperation fill = dtypeBuild(
      b, (OpSpec){"linalg.fill", (Types){&type, mlirTypeIsATensor(type)},
                  VALUES(scalar, shaped), ATTRS(SEGMENTS(b, 1, 1)), 1});
  MlirBlock body =
      dtypeBuildBlock(b, fill, 0, TYPES(typeOf(scalar), typeOf(scalar)));
  buildEffect(b, "linalg.yield", VALUES(mlirBlockGetArgument(body, 0)));
  insertAfter(b, fill);
  return fill;
}

static void addOutput(Builder *b, MlirOperation op, Generic *generic,
                      const Nest *nest, const Sizes *sizes) {
  int loops[DtypeMaxSpecRank] = {0}, rank = 0;
  for (int loop = 0; loop < nest->numLoops; ++loop)
    if (!nest->reduces[loop])
      loops[rank++] = loop;
  MlirValue output =
      buildEmpty(b, sizes, loops, rank, elementOf(resultTypeOf(op)));
  if (!mlirValueIsNull(nest->identity))
    output = resultOf(dtypeBuildFill(b, nest->identity, output), 0);
  addOperand(b, generic, nest, sizes, output, loops);
}

static MlirAttribute iteratorsOf(Builder *b, const Nest *nest) {
  MlirAttribute iterators[MaxLoops];
  for (int loop = 0; loop < nest->numLoops; ++loop)
    iterators[loop] = mlirAttributeParseGet(
        b->context,
        str(nest->reduces[loop] ? "#linalg.iterator_type<reduction>"
                                : "#linalg.iterator_type<parallel>"));
  return mlirArrayAttrGet(b->context, nest->numLoops, iterators);
}

static MlirValue buildGather(Builder *b, MlirValue tensor, const int *loops,
                             const MlirValue *stretches) {
  MlirValue operands[1 + DtypeMaxSpecRank] = {tensor};
  int rank = (int)mlirShapedTypeGetRank(typeOf(tensor));
  for (int d = 0; d < rank; ++d) {
    MlirValue index =
        mlirShapedTypeGetDimSize(typeOf(tensor), d) == 1
            ? indexConstant(b, 0)
            : buildValueWith(b, "linalg.index", indexType(b), (Values){0},
                             ATTRS({"dim", i64Attr(b, loops[d])}));
    operands[1 + d] = mlirValueIsNull(stretches[d])
                          ? index
                          : choose(b, stretches[d], indexConstant(b, 0), index);
  }
  return buildValue(b, "tensor.extract", elementOf(typeOf(tensor)),
                    (Values){operands, 1 + rank});
}

static void buildBody(Builder *b, MlirOperation op, const Nest *nest,
                      const Sizes *sizes, MlirBlock body) {
  MlirValue elements[MaxNestOperands + 1];
  for (int i = 0, argument = 0; i < numOperands(op); ++i) {
    MlirValue x = operandOf(op, i);
    if (sizes->gathered[i])
      x = buildGather(b, x, nest->loopOf[i], sizes->stretches[i]);
    else if (mlirTypeIsATensor(typeOf(x)))
      x = mlirBlockGetArgument(body, argument++);
    elements[i] = x;
  }
  elements[numOperands(op)] =
      mlirBlockGetArgument(body, mlirBlockGetNumArguments(body) - 1);
  buildEffect(b, "linalg.yield", VALUES(nest->element(b, op, elements)));
}

MlirValue dtypeBuildNest(Builder *b, MlirOperation op, const Nest *nest) {
  Sizes sizes = {0};
  for (int loop = 0; loop < nest->numLoops; ++loop)
    sizeLoop(b, op, nest, loop, &sizes);

  Generic generic = {0};
  for (int i = 0; i < numOperands(op); ++i)
    if (mlirTypeIsATensor(typeOf(operandOf(op, i))) && !sizes.gathered[i])
      addOperand(b, &generic, nest, &sizes,
                 withKnownSizes(b, operandOf(op, i), &sizes, nest->loopOf[i]),
                 nest->loopOf[i]);
  // linalg reads the size of a loop off an operand, so a reduction needs one.
  int last = nest->numLoops - 1;
  if (generic.count == 0 && last >= 0 && nest->reduces[last]) {
    int loops[DtypeMaxSpecRank] = {last};
    addOperand(b, &generic, nest, &sizes,
               buildEmpty(b, &sizes, loops, 1, intType(b, 1)), loops);
  }
  addOutput(b, op, &generic, nest, &sizes);

  int count = generic.count;
  MlirOperation result = dtypeBuild(
      b, (OpSpec){"linalg.generic", TYPES(typeOf(generic.operands[count - 1])),
                  (Values){generic.operands, count},
                  ATTRS({"indexing_maps",
                         mlirArrayAttrGet(b->context, count, generic.maps)},
                        {"iterator_types", iteratorsOf(b, nest)},
                        SEGMENTS(b, count - 1, 1)),
                  1});
  buildBody(b, op, nest, &sizes,
            dtypeBuildBlock(b, result, 0, (Types){generic.elements, count}));
  insertAfter(b, result);
  return resultOf(result, 0);
}
