// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Converts a buffer into a temporary one for an op or a function, and back.

#include "conversions/ChangeType/Rewrite/Rewrite.h"

#include "conversions/ChangeType/Plan/Buffers.h"
#include "conversions/ChangeType/Profiles/Casts.h"
#include "conversions/Support/Loop.h"

/// The alignment of a copy: as much as a program assumes of its buffers.
enum { CacheLine = 64 };

typedef struct Copy {
  MlirValue original, temporary;
  /// The allocation, of which `temporary` may be a view.
  MlirValue memory;
  intptr_t rank;
  MlirValue *sizes;
} Copy;

static MlirValue allocate(Builder *b, MlirType type, Values dynamicSizes) {
  return buildValueWith(b, "memref.alloc", type, dynamicSizes,
                        ATTRS(SEGMENTS(b, (int32_t)dynamicSizes.size, 0),
                              {"alignment", i64Attr(b, CacheLine)}));
}

static void allocateContiguous(Rewriter *r, Copy *copy, MlirType type) {
  int64_t *shape = NEW(r->program->arena, int64_t, copy->rank);
  MlirValue *dynamic = NEW(r->program->arena, MlirValue, copy->rank);
  intptr_t numDynamic = 0;
  for (intptr_t i = 0; i < copy->rank; ++i) {
    shape[i] = mlirShapedTypeGetDimSize(type, i);
    if (mlirShapedTypeIsDynamicSize(shape[i]))
      dynamic[numDynamic++] = copy->sizes[i];
  }
  type = mlirMemRefTypeContiguousGet(elementOf(type), copy->rank, shape,
                                     mlirAttributeGetNull());
  copy->temporary = copy->memory =
      allocate(&r->builder, type, (Values){dynamic, numDynamic});
}

/// Honours the static strides and offset of `type`. A dynamic stride is chosen
/// to step over all the dimensions placed before it.
static void allocateStrided(Rewriter *r, Copy *copy, MlirType type) {
  Builder *b = &r->builder;
  intptr_t rank = copy->rank, count = 1;
  int64_t offset, *strides = NEW(r->program->arena, int64_t, 2 * rank),
                  *shape = strides + rank;
  MlirValue *operands = NEW(r->program->arena, MlirValue, 2 + 2 * rank);
  mlirMemRefTypeGetStridesAndOffset(type, strides, &offset);

  bool dynamicOffset = mlirShapedTypeIsDynamicStrideOrOffset(offset);
  if (dynamicOffset)
    operands[count++] = indexConstant(b, 0);
  MlirValue span = indexConstant(b, 1);
  intptr_t numSizes = 0, numStrides = 0;
  for (intptr_t i = 0; i < rank; ++i) {
    shape[i] = mlirShapedTypeGetDimSize(type, i);
    if (mlirShapedTypeIsDynamicSize(shape[i]))
      operands[count + numSizes++] = copy->sizes[i];
    if (mlirShapedTypeIsDynamicStrideOrOffset(strides[i]))
      ++numStrides;
    else
      span =
          addi(b, span, muli(b, copy->sizes[i], indexConstant(b, strides[i])));
  }
  count += numSizes + numStrides;
  for (intptr_t i = rank - 1, next = count; i >= 0; --i) {
    if (mlirShapedTypeIsDynamicStrideOrOffset(strides[i])) {
      operands[--next] = span;
      span = muli(b, span, copy->sizes[i]);
    }
  }
  span = addi(b, span, indexConstant(b, dynamicOffset ? 0 : offset));

  int64_t unknown = mlirShapedTypeGetDynamicSize();
  MlirType flat = mlirMemRefTypeContiguousGet(elementOf(type), 1, &unknown,
                                              mlirAttributeGetNull());
  operands[0] = copy->memory = allocate(b, flat, VALUES(span));
  copy->temporary = buildValueWith(
      b, "memref.reinterpret_cast", type, (Values){operands, count},
      ATTRS(
          SEGMENTS(b, 1, dynamicOffset, (int32_t)numSizes, (int32_t)numStrides),
          {"static_offsets", mlirDenseI64ArrayGet(b->context, 1, &offset)},
          {"static_sizes", mlirDenseI64ArrayGet(b->context, rank, shape)},
          {"static_strides", mlirDenseI64ArrayGet(b->context, rank, strides)}));
}

/// Opens a loop for each dimension. Returns the operands of a store: room for
/// the value and the buffer, then the indices.
static MlirValue *openLoops(Rewriter *r, const Copy *copy) {
  Builder *b = &r->builder;
  MlirValue *operands = NEW(r->program->arena, MlirValue, 2 + copy->rank);
  for (intptr_t i = 0; i < copy->rank; ++i)
    operands[2 + i] = mlirBlockGetArgument(
        bodyOf(dtypeBuildLoop(b, copy->sizes[i], (Values){0}), 0), 0);
  return operands;
}

static MlirValue load(Builder *b, MlirValue buffer, MlirValue *operands) {
  operands[1] = buffer;
  return buildValue(
      b, "memref.load", elementOf(typeOf(buffer)),
      (Values){operands + 1, 1 + mlirShapedTypeGetRank(typeOf(buffer))});
}

static MlirValue convertFor(Builder *b, MlirValue element, MlirValue buffer) {
  return dtypeBuildStandardCast(b->rewriter, b->loc, element,
                                elementOf(typeOf(buffer)), NULL);
}

static void store(Builder *b, MlirValue element, MlirValue buffer,
                  MlirValue *operands) {
  operands[0] = convertFor(b, element, buffer);
  operands[1] = buffer;
  buildEffect(b, "memref.store",
              (Values){operands, 2 + mlirShapedTypeGetRank(typeOf(buffer))});
}

/// Converts `original` into a new buffer of `type`, before `next`. With
/// `anyLayout` the new buffer is contiguous.
static Copy copyIn(Rewriter *r, MlirValue original, MlirType type,
                   bool anyLayout, MlirOperation next) {
  Builder *b = &r->builder;
  insertBefore(b, next);
  Copy copy = {.original = original, .rank = mlirShapedTypeGetRank(type)};
  copy.sizes = NEW(r->program->arena, MlirValue, copy.rank);
  for (intptr_t i = 0; i < copy.rank; ++i)
    copy.sizes[i] = mlirShapedTypeIsDynamicDim(type, i)
                        ? buildValue(b, "memref.dim", indexType(b),
                                     VALUES(original, indexConstant(b, i)))
                        : indexConstant(b, mlirShapedTypeGetDimSize(type, i));
  MlirAttribute layout = mlirMemRefTypeGetLayout(type);
  if (anyLayout || (mlirAttributeIsAAffineMap(layout) &&
                    mlirAffineMapIsIdentity(mlirAffineMapAttrGetValue(layout))))
    allocateContiguous(r, &copy, type);
  else
    allocateStrided(r, &copy, type);
  MlirValue *operands = openLoops(r, &copy);
  store(b, load(b, original, operands), copy.temporary, operands);
  ++r->casts;
  insertBefore(b, next);
  return copy;
}

/// Compares bits, since a NaN is unequal to itself and -0 is equal to 0.
static MlirValue differs(Builder *b, MlirValue x, MlirValue y) {
  MlirType type = typeOf(x);
  if (mlirTypeIsAComplex(type)) {
    MlirType part = mlirComplexTypeGetElementType(type);
    MlirValue re = differs(b, buildValue(b, "complex.re", part, VALUES(x)),
                           buildValue(b, "complex.re", part, VALUES(y)));
    return ori(b, re,
               differs(b, buildValue(b, "complex.im", part, VALUES(x)),
                       buildValue(b, "complex.im", part, VALUES(y))));
  }
  return cmpi(b, CmpNe, bitsOf(b, x), bitsOf(b, y));
}

/// Opens a branch that is taken if `now` is not what was copied in.
static void openIfWritten(Builder *b, const Copy *copy, MlirValue now,
                          MlirValue *operands) {
  MlirValue before =
      convertFor(b, load(b, copy->original, operands), copy->temporary);
  MlirOperation branch =
      dtypeBuild(b, (OpSpec){.name = "scf.if",
                             .operands = VALUES(differs(b, now, before)),
                             .regions = 2});
  dtypeBuildBlock(b, branch, 0, (Types){0});
  insertBefore(b, buildEffect(b, "scf.yield", (Values){0}));
}

/// Converts back and frees. Where a write is only possible, just the elements
/// that differ go back: the original may be read-only, or more precise than the
/// copy.
static void copyOut(Rewriter *r, const Copy *copy, Access access) {
  Builder *b = &r->builder;
  insertBefore(b, buildEffect(b, "memref.dealloc", VALUES(copy->memory)));
  if (access == AccessRead)
    return;
  MlirValue *operands = openLoops(r, copy);
  MlirValue now = load(b, copy->temporary, operands);
  if (access == AccessMayWrite)
    openIfWritten(b, copy, now, operands);
  store(b, now, copy->original, operands);
  ++r->casts;
}

void dtypeCopyForUse(Rewriter *r, MlirOpOperand use, MlirType type) {
  Builder *b = &r->builder;
  MlirOperation op = mlirOpOperandGetOwner(use);
  MlirValue buffer = mlirOpOperandGetValue(use),
            ranked = dtypeRankedSourceOf(buffer);
  bool isCall = hasTrait(r->program, op, DtypeTraitCall);
  // An op that works in place has the buffer as an input too, which must not go
  // back.
  intptr_t firstOutput = roleOf(r->program, op) == DtypeRoleStructured
                             ? dtypeFirstOutput(r->program, op)
                             : numOperands(op) - 1;
  Access access = mlirOpOperandGetOperandNumber(use) >= firstOutput
                      ? AccessWrite
                      : AccessRead;

  b->loc = locOf(op);
  Copy copy =
      copyIn(r, ranked, dtypeWithElement(typeOf(ranked), elementOf(type)),
             !isCall || ranked.ptr != buffer.ptr, op);
  MlirValue given = copy.temporary;
  if (mlirTypeIsAUnrankedMemRef(type))
    given = buildValue(b, "memref.cast", type, VALUES(given));
  setUse(use, given);
  if (ranked.ptr != buffer.ptr && !mlirValueGetFirstUse(buffer).ptr)
    eraseOp(b, definingOp(buffer));
  insertAfter(b, op);
  copyOut(r, &copy, isCall ? AccessMayWrite : access);
}

void dtypeCopyOnEntry(Rewriter *r, EntryCopy entry, MlirType type) {
  MlirValue argument = entry.argument;
  MlirType changed = typeOf(argument);
  LIST(MlirOpOperand) uses = {0};
  FOR_EACH_USE (use, argument)
    PUSH(r->program->arena, uses, use);
  mlirValueSetType(argument, type);
  if (uses.size == 0)
    return;

  Builder *b = &r->builder;
  MlirBlock body = mlirBlockArgumentGetOwner(argument);
  b->loc = mlirValueGetLocation(argument);
  Copy copy =
      copyIn(r, argument, changed, false, mlirBlockGetFirstOperation(body));
  for (size_t i = 0; i < uses.size; ++i)
    setUse(uses.items[i], copy.temporary);
  FOR_EACH_BLOCK (block, mlirBlockGetParentRegion(body)) {
    MlirOperation exit = dtypeYieldOf(r->program, block);
    if (mlirOperationIsNull(exit))
      continue;
    insertBefore(b, exit);
    copyOut(r, &copy, entry.access);
  }
}
