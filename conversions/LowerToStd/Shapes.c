// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Constants, and the ops that join and part shapes.

#include "conversions/LowerToStd/Lower.h"

MlirValue dtypeBuildSplat(Builder *b, MlirValue scalar, MlirType type) {
  if (mlirTypeEqual(typeOf(scalar), type))
    return scalar;
  return buildValue(
      b, mlirTypeIsATensor(type) ? "tensor.splat" : "vector.broadcast", type,
      VALUES(scalar));
}

MlirLogicalResult dtypeLowerConstant(Builder *b, MlirOperation op) {
  MlirAttribute value = dtypeLowerValueAttribute(attrOf(op, "value"));
  return replaceOp(b, op,
                   buildValueWith(b, "arith.constant", resultTypeOf(op),
                                  (Values){0}, ATTRS({"value", value})));
}

/// Puts a vector into the last dimension of `whole`, starting at `position`.
static MlirValue insertLanes(Builder *b, MlirValue part, MlirValue whole,
                             int rank, const int64_t *position) {
  MlirAttribute offsets[DtypeMaxSpecRank], one = i64Attr(b, 1);
  for (int d = 0; d < rank; ++d)
    offsets[d] = i64Attr(b, position[d]);
  return buildValueWith(
      b, "vector.insert_strided_slice", typeOf(whole), VALUES(part, whole),
      ATTRS({"offsets", mlirArrayAttrGet(b->context, rank, offsets)},
            {"strides", mlirArrayAttrGet(b->context, 1, &one)}));
}

static MlirValue joinLanes(Builder *b, MlirOperation op) {
  const DtypeOp *rule = ruleOf(b, op);
  int rank = rule->result.rank;
  MlirValue whole = dtypeBuildBits(b, resultTypeOf(op), 0);
  int64_t done = 0, position[DtypeMaxSpecRank];
  for (size_t i = 0; i < rule->numOperands; ++i) {
    for (int64_t d = rank - 1, rest = done; d >= 0; --d) {
      position[d] = rest % rule->result.shape[d];
      rest /= rule->result.shape[d];
    }
    int64_t lanes = dtypeSpecCount(&rule->operands[i]);
    int partRank = rule->operands[i].rank;
    if (partRank == 0 || lanes == rule->result.shape[rank - 1])
      whole = insertAt(b, operandOf(op, i), whole, rank - partRank, position);
    else
      whole = insertLanes(b, operandOf(op, i), whole, rank, position);
    done += lanes;
  }
  return whole;
}

MlirLogicalResult dtypeLowerConstruct(Builder *b, MlirOperation op) {
  const DtypeOp *rule = ruleOf(b, op);
  MlirType type = resultTypeOf(op);
  MlirValue first = operandOf(op, 0);
  if (rule->numOperands == 1 && rule->operands[0].rank == 0)
    return replaceOp(b, op, dtypeBuildSplat(b, first, type));
  if (rule->result.form != DtypeFormTensor)
    return replaceOp(b, op, joinLanes(b, op));
  Arena arena = {0};
  MlirValue *parts = NEW(&arena, MlirValue, rule->numOperands);
  for (size_t i = 0; i < rule->numOperands; ++i)
    parts[i] = operandOf(op, i);
  MlirValue tensor = buildValue(b, "tensor.from_elements", type,
                                (Values){parts, numOperands(op)});
  dtypeArenaDestroy(&arena);
  return replaceOp(b, op, tensor);
}

MlirLogicalResult dtypeLowerExtract(Builder *b, MlirOperation op) {
  const DtypeOp *rule = ruleOf(b, op);
  const DtypeTypeSpec *from = &rule->operands[0];
  int count = (int)rule->numIndices;
  MlirValue operands[1 + DtypeMaxSpecRank] = {operandOf(op, 0)};
  if (mlirTypeEqual(typeOf(operands[0]), resultTypeOf(op)))
    return replaceOp(b, op, operands[0]);
  if (from->form != DtypeFormTensor)
    return replaceOp(b, op, extractAt(b, operands[0], count, rule->indices));
  for (int d = 0; d < count; ++d) {
    MlirValue index = operands[1 + d] = indexConstant(b, rule->indices[d]);
    if (from->shape[d] == DTYPE_DYNAMIC)
      dtypeBuildCheck(b, op,
                      cmpi(b, CmpUlt, index, dtypeBuildSize(b, operands[0], d)),
                      "an index lies outside the tensor");
  }
  return replaceOp(
      b, op,
      count < from->rank
          ? dtypeBuildSlice(b, operands[0], rule->indices, resultTypeOf(op))
          : buildValue(b, "tensor.extract", resultTypeOf(op),
                       (Values){operands, 1 + count}));
}
