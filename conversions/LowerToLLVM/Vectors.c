// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Forms of vector ops that upstream does not lower: a variable index before the
// last, a memory access of several dimensions, and a contraction of mixed
// types.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/Support/Arena.h"
#include "conversions/Support/Arith.h"
#include "conversions/Support/Patterns.h"
#include "conversions/Support/Vector.h"

/// A `vector.extract` or `vector.insert`, with a position that can be edited.
typedef struct Access {
  MlirOperation op;
  /// The operands before the dynamic indices. The last of them is the vector.
  intptr_t numFixed;
  intptr_t rank;
  int64_t *position;
} Access;

/// LLVM can index only the last dimension with a variable. For any other, this
/// builds the access at each index, and selects. `next` is the operand that
/// holds the first dynamic index from `dim` on.
static MlirValue buildAccess(Builder *b, const Access *access, intptr_t dim,
                             intptr_t next) {
  MlirOperation op = access->op;
  MlirType vector = typeOf(operandOf(op, access->numFixed - 1));
  int64_t *position = access->position;
  while (dim < access->rank && !mlirShapedTypeIsDynamicSize(position[dim]))
    ++dim;
  if (dim == access->rank || dim + 1 == mlirShapedTypeGetRank(vector)) {
    MlirValue operands[3];
    intptr_t count = 0;
    for (intptr_t i = 0; i < numOperands(op); ++i)
      if (i < access->numFixed || i >= next)
        operands[count++] = operandOf(op, i);
    return buildValueWith(
        b, nameOf(op), typeOf(resultOf(op, 0)), (Values){operands, count},
        ATTRS({"static_position",
               mlirDenseI64ArrayGet(b->context, access->rank, position)}));
  }
  MlirValue result = {NULL};
  for (int64_t i = 0; i < mlirShapedTypeGetDimSize(vector, dim); ++i) {
    position[dim] = i;
    MlirValue x = buildAccess(b, access, dim + 1, next + 1);
    MlirValue here = cmpi(b, CmpEq, operandOf(op, next), indexConstant(b, i));
    result = i == 0 ? x : choose(b, here, x, result);
  }
  position[dim] = mlirShapedTypeGetDynamicSize();
  return result;
}

static MlirLogicalResult selectPosition(Builder *b, MlirOperation op) {
  MlirAttribute position = attrOf(op, "static_position");
  Access access = {op, isA(op, "vector.insert") ? 2 : 1,
                   mlirDenseArrayGetNumElements(position), NULL};
  if (numOperands(op) == access.numFixed)
    return failure();
  access.position = NEW(b->state, int64_t, access.rank);
  for (intptr_t i = 0; i < access.rank; ++i)
    access.position[i] = mlirDenseI64ArrayGetElement(position, i);
  return replaceOp(b, op, buildAccess(b, &access, 0, access.numFixed));
}

static bool hasRows(MlirType type) {
  return mlirTypeIsAVector(type) && mlirShapedTypeGetRank(type) > 1 &&
         !mlirVectorTypeIsDimScalable(type, 0);
}

/// Repeats a load, store or scatter for each row of its vectors.
static MlirLogicalResult accessByRows(Builder *b, MlirOperation op) {
  MlirType vector =
      numResults(op) > 0 ? typeOf(resultOf(op, 0)) : dtypeFindType(op, hasRows);
  intptr_t base = isA(op, "vector.store") ? 1 : 0;
  MlirType buffer = typeOf(operandOf(op, base));
  if (!hasType(op, hasRows) || !mlirTypeIsAMemRef(buffer) ||
      mlirTypeIsAVector(elementOf(buffer)))
    return failure();
  // The indices follow the buffer, and the vector spans the last of them.
  intptr_t rowIndex =
      base + 1 + mlirShapedTypeGetRank(buffer) - mlirShapedTypeGetRank(vector);
  bool scatters = isA(op, "vector.scatter");
  if (!scatters && rowIndex <= base)
    return failure();

  MlirValue result = {NULL};
  if (numResults(op) > 0)
    result = dtypeBuildBits(b, vector, 0);
  for (int64_t row = 0; row < mlirShapedTypeGetDimSize(vector, 0); ++row) {
    MlirOperation part = mlirRewriterBaseClone(b->rewriter, op);
    insertBefore(b, part);
    mlirOperationRemoveAttributeByName(part, str("alignment"));
    for (intptr_t i = 0; i < numOperands(op); ++i) {
      MlirValue x = operandOf(op, i);
      if (hasRows(typeOf(x)))
        mlirOperationSetOperand(part, i, extractAt(b, x, 1, &row));
      else if (i == rowIndex && !scatters)
        mlirOperationSetOperand(part, i, addi(b, x, indexConstant(b, row)));
    }
    if (numResults(op) > 0) {
      mlirValueSetType(resultOf(part, 0), innerTypeOf(vector, 1));
      insertAfter(b, part);
      result = insertAt(b, resultOf(part, 0), result, 1, &row);
    }
    insertBefore(b, part);
    accessByRows(b, part);
    insertBefore(b, op);
  }
  return numResults(op) > 0 ? replaceOp(b, op, result) : eraseOp(b, op);
}

/// The inputs of a contraction take the type of a wider accumulator.
static MlirLogicalResult widenInputs(Builder *b, MlirOperation op) {
  MlirType accumulator = elementOf(typeOf(resultOf(op, 0)));
  // A mask holds its one op and nothing else.
  insertBefore(b, isA(parentOf(op), "vector.mask") ? parentOf(op) : op);
  DtypeFormat wide = dtypeFormatOf(accumulator);
  const char *cast =
      wide.family == DtypeFamilyFloat ? "arith.extf" : "arith.extsi";
  for (intptr_t i = 0; i < 2; ++i) {
    MlirValue x = operandOf(op, i);
    MlirType element = elementOf(typeOf(x));
    if (mlirTypeIsAFloat(element) == mlirTypeIsAFloat(accumulator) &&
        dtypeFormatOf(element).width < wide.width)
      mlirOperationSetOperand(op, i, castTo(b, cast, x, accumulator));
  }
  return success();
}

static const Pattern patterns[] = {
    {"vector.contract", widenInputs},    {"vector.extract", selectPosition},
    {"vector.insert", selectPosition},   {"vector.load", accessByRows},
    {"vector.maskedload", accessByRows}, {"vector.maskedstore", accessByRows},
    {"vector.scatter", accessByRows},    {"vector.store", accessByRows},
};

MlirLogicalResult dtypeSimplifyVectors(MlirOperation module) {
  Arena arena = {0};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), &arena);
  dtypeArenaDestroy(&arena);
  return success();
}
