// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pointers and images are memrefs of scalars, read and written by whole lanes.
// A memref of vectors would pad three lanes to four, and ask for their
// alignment.

#include "conversions/LowerToStd/Lower.h"

#include "capi/Glue/Dialect.h"

#include "conversions/Support/Loop.h"
#include "dtype-c/Dialect.h"

/// A larger buffer goes to the heap, if its last use is known.
enum { MaxStackBytes = 1 << 16 };

//===----------------------------------------------------------------------===//
// Allocation
//===----------------------------------------------------------------------===//

/// Tells whether the user of a buffer is done with it when it ends.
static bool borrows(MlirOperation user, DtypeAddressSpace space) {
  if (isA(user, "dtype.cast")) {
    DtypeOp cast = dtypeOperationDescribe(user, &(DtypeTypeSpec){0});
    return !dtypeOpIsView(&cast);
  }
  if (hasPrefix(user, "dtype."))
    return true;
  // A callee may free or keep what is on the heap, but only return the rest.
  for (intptr_t i = 0; i < numResults(user); ++i) {
    DtypeTypeSpec result = dtypeTypeGetSpec(typeOf(resultOf(user, i)));
    if (!dtypeSpecIsValue(&result))
      return false;
  }
  return space != DtypeAddressSpaceGlobal && isA(user, "func.call");
}

MlirOperation dtypeFindLastUser(MlirOperation op) {
  DtypeAddressSpace space = dtypeTypeGetSpec(resultTypeOf(op)).space;
  MlirBlock block = mlirOperationGetBlock(op);
  MlirOperation last = op;
  FOR_EACH_USE (use, resultOf(op, 0)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (!borrows(user, space))
      return (MlirOperation){NULL};
    for (; !mlirBlockEqual(mlirOperationGetBlock(user), block);
         user = parentOf(user))
      if (mlirOperationEqual(parentOf(user), parentOf(op)))
        return (MlirOperation){NULL};
    if (mlirOperationIsBeforeInBlock(last, user))
      last = user;
  }
  return last;
}

static MlirValue allocate(Builder *b, const char *name, MlirType type,
                          Values sizes) {
  return buildValueWith(b, name, type, sizes,
                        ATTRS(SEGMENTS(b, (int32_t)sizes.size, 0)));
}

static MlirValue allocateOnHeap(Builder *b, MlirOperation op, Values sizes) {
  MlirValue buffer = allocate(b, "memref.alloc", resultTypeOf(op), sizes);
  MlirOperation last = sourceOf(b, op)->lastUser;
  if (!mlirOperationIsNull(last)) {
    insertAfter(b, last);
    buildEffect(b, "memref.dealloc", VALUES(buffer));
    insertBefore(b, op);
  }
  return buffer;
}

static bool runsInSequence(MlirOperation op) {
  return isA(op, "scf.for") || isA(op, "scf.while") || isA(op, "scf.if") ||
         isA(op, "scf.index_switch") || isA(op, "scf.execute_region") ||
         isA(op, "affine.for") || isA(op, "affine.if");
}

/// Inside a loop, the stack would grow with every turn.
MlirValue dtypeBuildScratch(Builder *b, MlirOperation op, MlirType type) {
  MlirOperation outer = op;
  while (runsInSequence(parentOf(outer)))
    outer = parentOf(outer);
  MlirRegion region = mlirBlockGetParentRegion(mlirOperationGetBlock(outer));
  mlirRewriterBaseSetInsertionPointToStart(b->rewriter,
                                           mlirRegionGetFirstBlock(region));
  MlirValue buffer = allocate(b, "memref.alloca", type, (Values){0});
  insertBefore(b, op);
  return buffer;
}

static MlirValue indexAt(Builder *b, MlirOperation op, intptr_t operand) {
  if (operand >= numOperands(op))
    return indexConstant(b, 0);
  return dtypeBuildCast(b, operandOf(op, operand),
                        ruleOf(b, op)->operands[operand].kind, DtypeKindIndex,
                        false);
}

MlirLogicalResult dtypeLowerAlloc(Builder *b, MlirOperation op) {
  const Source *source = sourceOf(b, op);
  DtypeTypeSpec memref = dtypeSpecLowered(&source->rule.result);
  MlirValue length = numOperands(op) ? indexAt(b, op, 0) : (MlirValue){NULL};
  Values sizes = {&length, numOperands(op)};
  if (sizes.size)
    dtypeBuildCheck(
        b, op,
        cmpi(b, CmpUle, length, indexConstant(b, DTYPE_MAX_POINTER_LENGTH)),
        "the length is negative or too large");
  bool onStack = source->rule.result.space != DtypeAddressSpaceGlobal;
  MlirValue buffer;
  if (onStack && mlirOperationIsNull(source->lastUser))
    buffer = allocate(b, "memref.alloca", resultTypeOf(op), sizes);
  else if (onStack && !sizes.size &&
           dtypeSpecCount(&memref) * dtypeKindGetSize(memref.kind) <=
               MaxStackBytes)
    buffer = dtypeBuildScratch(b, op, resultTypeOf(op));
  else
    buffer = allocateOnHeap(b, op, sizes);
  dtypeBuildFill(b, dtypeBuildBits(b, elementOf(typeOf(buffer)), 0), buffer);
  return replaceOp(b, op, buffer);
}

//===----------------------------------------------------------------------===//
// Pointers
//===----------------------------------------------------------------------===//

/// Builds the load or, given a value, the store of the pointer at `operand`.
static MlirOperation buildAccess(Builder *b, MlirOperation op, int operand,
                                 MlirType type, MlirValue value) {
  bool stores = !mlirValueIsNull(value);
  Types results = {&type, !stores};
  MlirValue buffer = operandOf(op, operand),
            index = indexAt(b, op, operand + 1);
  if (mlirTypeIsAVector(typeOf(index))) {
    MlirValue start = indexConstant(b, 0);
    MlirValue all = dtypeBuildBits(b, dtypeWithElement(type, intType(b, 1)), 1);
    MlirValue lanes = stores ? value : dtypeBuildBits(b, type, 0);
    return dtypeBuild(
        b, (OpSpec){stores ? "vector.scatter" : "vector.gather", results,
                    .operands = VALUES(buffer, start, index, all, lanes)});
  }
  static const char *const names[2][2] = {{"memref.load", "memref.store"},
                                          {"vector.load", "vector.store"}};
  bool hasLanes = mlirShapedTypeGetRank(typeOf(buffer)) == 2;
  MlirValue operands[] = {value, buffer, index,
                          hasLanes ? indexConstant(b, 0) : index};
  return dtypeBuild(
      b, (OpSpec){names[mlirTypeIsAVector(type)][stores], results,
                  .operands = {operands + !stores, stores + 2 + hasLanes}});
}

/// A bool lies in a byte.
static DtypeKind storedKind(const DtypeTypeSpec *pointer) {
  return dtypeSpecLowered(pointer).kind;
}

MlirLogicalResult dtypeLowerLoad(Builder *b, MlirOperation op) {
  const DtypeTypeSpec *pointer = &ruleOf(b, op)->operands[0];
  MlirType type =
      dtypeWithElement(resultTypeOf(op), elementOf(typeOf(operandOf(op, 0))));
  MlirValue x = resultOf(buildAccess(b, op, 0, type, (MlirValue){NULL}), 0);
  return replaceOp(
      b, op, dtypeBuildCast(b, x, storedKind(pointer), pointer->kind, false));
}

MlirLogicalResult dtypeLowerStore(Builder *b, MlirOperation op) {
  const DtypeTypeSpec *pointer = &ruleOf(b, op)->operands[1];
  MlirValue x = dtypeBuildCast(b, operandOf(op, 0), pointer->kind,
                               storedKind(pointer), false);
  buildAccess(b, op, 1, typeOf(x), x);
  return eraseOp(b, op);
}

//===----------------------------------------------------------------------===//
// Images
//===----------------------------------------------------------------------===//

typedef struct Texel {
  MlirValue row, column;
} Texel;

static MlirValue loadTexel(Builder *b, MlirValue image, Texel at) {
  MlirType type = mlirVectorTypeGet(1, &(int64_t){DtypeTexelLanes},
                                    elementOf(typeOf(image)));
  return buildValue(b, "vector.load", type,
                    VALUES(image, at.row, at.column, indexConstant(b, 0)));
}

static void storeTexel(Builder *b, MlirValue x, MlirValue image, Texel at) {
  buildEffect(b, "vector.store",
              VALUES(x, image, at.row, at.column, indexConstant(b, 0)));
}

static void buildYield(Builder *b, Values values) {
  buildEffect(b, "scf.yield", values);
}

/// Builds an scf.if on whether the texel that follows the image at `operand`
/// exists, and enters its first block. A negative index is a huge unsigned one.
static MlirOperation enterIfInside(Builder *b, MlirOperation op, int operand,
                                   Types results, Texel *at) {
  MlirValue image = operandOf(op, operand);
  at->row = indexAt(b, op, operand + 1);
  at->column = indexAt(b, op, operand + 2);
  MlirValue row = cmpi(b, CmpUlt, at->row, dtypeBuildSize(b, image, 0));
  MlirValue column = cmpi(b, CmpUlt, at->column, dtypeBuildSize(b, image, 1));
  MlirOperation branch =
      dtypeBuild(b, (OpSpec){"scf.if", results, VALUES(andi(b, row, column)),
                             .regions = 2});
  dtypeBuildBlock(b, branch, 0, (Types){0});
  return branch;
}

MlirLogicalResult dtypeLowerImageRead(Builder *b, MlirOperation op) {
  Texel at;
  MlirOperation branch = enterIfInside(b, op, 0, TYPES(resultTypeOf(op)), &at);
  MlirValue x = loadTexel(b, operandOf(op, 0), at);
  buildYield(b, VALUES(dtypeBuildCast(b, x, ruleOf(b, op)->operands[0].kind,
                                      DtypeKindF32, false)));
  dtypeBuildBlock(b, branch, 1, (Types){0});
  buildYield(b, VALUES(dtypeBuildBits(b, resultTypeOf(op), 0)));
  return replaceOp(b, op, resultOf(branch, 0));
}

MlirLogicalResult dtypeLowerImageWrite(Builder *b, MlirOperation op) {
  Texel at;
  enterIfInside(b, op, 1, (Types){0}, &at);
  MlirValue x = dtypeBuildCast(b, operandOf(op, 0), DtypeKindF32,
                               ruleOf(b, op)->operands[1].kind, false);
  storeTexel(b, x, operandOf(op, 1), at);
  buildYield(b, (Values){0});
  return eraseOp(b, op);
}

MlirValue dtypeEnterLoop(Builder *b, MlirValue buffer, int dimension) {
  MlirValue size = dtypeBuildSize(b, buffer, dimension);
  MlirOperation loop = dtypeBuildLoop(b, size, (Values){0});
  return mlirBlockGetArgument(bodyOf(loop, 0), 0);
}

MlirLogicalResult dtypeLowerTexelwise(Builder *b, MlirOperation op,
                                      ElementBuilder element) {
  MlirValue image = allocateOnHeap(b, op, (Values){0});
  Texel at;
  at.row = dtypeEnterLoop(b, image, 0);
  at.column = dtypeEnterLoop(b, image, 1);
  MlirValue texels[MaxNestOperands] = {0};
  for (intptr_t i = 0; i < numOperands(op); ++i) {
    MlirValue x = operandOf(op, i);
    texels[i] = mlirTypeIsAMemRef(typeOf(x)) ? loadTexel(b, x, at) : x;
  }
  storeTexel(b, element(b, op, texels), image, at);
  return replaceOp(b, op, image);
}
