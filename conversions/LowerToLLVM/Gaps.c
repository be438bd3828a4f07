// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops, or forms of them, for which upstream has no lowering. Each is rewritten
// into one that has.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/ExpandFloats/Expand.h"
#include "conversions/Support/Arena.h"
#include "conversions/Support/Arith.h"
#include "conversions/Support/Patterns.h"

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

/// LLVM joins the two again where the target has a `sincos`.
static MlirLogicalResult splitSincos(Builder *b, MlirOperation op) {
  MlirValue x = operandOf(op, 0), results[2];
  results[0] = buildValue(b, "math.sin", typeOf(x), VALUES(x));
  results[1] = buildValue(b, "math.cos", typeOf(x), VALUES(x));
  mlirRewriterBaseReplaceOpWithValues(b->rewriter, op, COUNT(results), results);
  return success();
}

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

static bool holdsBf16(MlirType type) {
  return mlirTypeIsABF16(elementOf(type));
}

/// Gives an op of the llvm dialect on bf16 to the expansion of small floats.
static MlirLogicalResult raiseToArith(Builder *b, MlirOperation op) {
  static const char *const names[][2] = {
      {"llvm.fadd", "arith.addf"},  {"llvm.fsub", "arith.subf"},
      {"llvm.fmul", "arith.mulf"},  {"llvm.fdiv", "arith.divf"},
      {"llvm.fpext", "arith.extf"}, {"llvm.fptrunc", "arith.truncf"}};
  MlirValue operands[] = {operandOf(op, 0), operandOf(op, numOperands(op) - 1)};
  for (intptr_t i = 0; i < COUNT(names); ++i)
    if (isA(op, names[i][0]) && hasType(op, holdsBf16))
      return replaceOp(b, op,
                       buildValue(b, names[i][1], typeOf(resultOf(op, 0)),
                                  (Values){operands, numOperands(op)}));
  return failure();
}

static const Pattern patterns[] = {
    {"llvm.fadd", raiseToArith},
    {"llvm.fdiv", raiseToArith},
    {"llvm.fmul", raiseToArith},
    {"llvm.fpext", raiseToArith},
    {"llvm.fptrunc", raiseToArith},
    {"llvm.fsub", raiseToArith},
    {"math.isfinite", dtypeClassifyByComparing},
    {"math.isinf", dtypeClassifyByComparing},
    {"math.isnan", dtypeClassifyByComparing},
    {"math.isnormal", dtypeClassifyByComparing},
    {"math.sincos", splitSincos},
    {"tensor.bitcast", bitcastElements},
    {"vector.extract", selectPosition},
    {"vector.insert", selectPosition},
};

MlirLogicalResult dtypeFillGaps(MlirOperation module) {
  Arena arena = {0};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), &arena);
  dtypeArenaDestroy(&arena);
  return success();
}
