// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Retypes a program in place: first the dialect's types, wherever they are
// nested, and then the builtin integers with a sign, which arith does not take.
//
// An op that only moves values does not mind losing their signs. Any other may,
// so it keeps its types, with casts around it.

#include "conversions/LowerToStd/Lower.h"

#include "capi/Glue/Attributes.h"
#include "capi/Glue/Dialect.h"
#include "capi/Glue/Replace.h"
#include "conversions/Support/Symbols.h"

#include "dtype-c/Dialect.h"

static MlirType withoutSigns(MlirType type);

static MlirType functionWithoutSigns(MlirType type) {
  intptr_t inputs = mlirFunctionTypeGetNumInputs(type);
  intptr_t results = mlirFunctionTypeGetNumResults(type);
  Arena arena = {0};
  MlirType *parts = NEW(&arena, MlirType, inputs + results);
  for (intptr_t i = 0; i < inputs + results; ++i)
    parts[i] = withoutSigns(parameterOf(type, i));
  type = mlirFunctionTypeGet(mlirTypeGetContext(type), inputs, parts, results,
                             parts + inputs);
  dtypeArenaDestroy(&arena);
  return type;
}

static MlirType withoutSigns(MlirType type) {
  if (mlirTypeIsAFunction(type))
    return functionWithoutSigns(type);
  if (mlirTypeIsAShaped(type)) {
    MlirType element = withoutSigns(elementOf(type));
    return mlirTypeEqual(element, elementOf(type))
               ? type
               : dtypeWithElement(type, element);
  }
  return mlirTypeIsAInteger(type)
             ? mlirIntegerTypeGet(mlirTypeGetContext(type),
                                  mlirIntegerTypeGetWidth(type))
             : type;
}

MlirType dtypeLowerType(MlirType type) {
  DtypeTypeSpec spec = dtypeTypeGetSpec(type);
  if (spec.form == DtypeFormNone || spec.builtin)
    return withoutSigns(type);
  spec = dtypeSpecLowered(&spec);
  return withoutSigns(dtypeTypeGetUnchecked(mlirTypeGetContext(type), &spec));
}

static MlirType lowerDialectType(MlirType type) {
  DtypeTypeSpec spec = dtypeTypeGetSpec(type);
  return spec.form == DtypeFormNone || spec.builtin ? type
                                                    : dtypeLowerType(type);
}

MlirAttribute dtypeLowerValueAttribute(MlirAttribute value) {
  MlirType type = withoutSigns(mlirAttributeGetType(value));
  if (mlirTypeEqual(type, mlirAttributeGetType(value)))
    return value;
  if (mlirAttributeIsAInteger(value))
    return dtypeAttributeFromBits(type, dtypeAttributeGetBits(value));
  if (mlirAttributeIsADenseResourceElements(value))
    return dtypeResourceWithType(value, type);
  MlirStringRef bytes = dtypeAttributeGetBytes(value);
  return mlirDenseElementsAttrRawBufferGet(type, bytes.length, bytes.data);
}

static bool ignoresSigns(MlirOperation op) {
  static const char *const prefixes[] = {
      "affine.", "arith.",  "bufferization.", "builtin.",    "cf.",  "dtype.",
      "func.",   "linalg.", "memref.",        "ml_program.", "scf.", "tensor.",
      "ub.",     "vector."};
  if (isA(op, "vector.print") ||
      (hasAttr(op, "value") &&
       mlirAttributeIsASparseElements(attrOf(op, "value"))))
    return false;
  for (intptr_t i = 0; i < COUNT(prefixes); ++i)
    if (hasPrefix(op, prefixes[i]))
      return true;
  return false;
}

static void stripAttributes(MlirOperation op) {
  static const char *const names[] = {"function_type", "type", "value",
                                      "initial_value"};
  for (intptr_t i = 0; i < COUNT(names); ++i) {
    if (!mlirOperationHasInherentAttributeByName(op, str(names[i])) ||
        !hasAttr(op, names[i]))
      continue;
    MlirAttribute attr = attrOf(op, names[i]);
    if (mlirAttributeIsAType(attr))
      attr = mlirTypeAttrGet(withoutSigns(mlirTypeAttrGetValue(attr)));
    else if (mlirAttributeIsADenseIntElements(attr) ||
             mlirAttributeIsADenseResourceElements(attr))
      attr = dtypeLowerValueAttribute(attr);
    mlirOperationSetInherentAttributeByName(op, str(names[i]), attr);
  }
}

static MlirValue buildDisguise(Builder *b, MlirValue x, MlirType type) {
  return buildValue(b, "builtin.unrealized_conversion_cast", type, VALUES(x));
}

/// Gives the op casts of its own for the operands that have a sign.
static MlirWalkResult shieldOperands(MlirOperation op, void *builder) {
  Builder *b = builder;
  for (intptr_t i = 0; i < numOperands(op); ++i) {
    MlirValue x = operandOf(op, i);
    MlirType type = typeOf(x), signless = withoutSigns(type);
    if (mlirTypeEqual(type, signless) || ignoresSigns(op))
      continue;
    b->loc = locOf(op);
    insertBefore(b, op);
    MlirValue shielded = buildDisguise(b, x, type);
    dtypeMapSet(&((Lowering *)b->state)->arena,
                &((Lowering *)b->state)->shields, shielded.ptr, op.ptr);
    mlirOperationSetOperand(op, i, shielded);
  }
  return MlirWalkResultAdvance;
}

/// Takes the sign off `x`, or off a cast of it if its definition needs it.
static void stripValue(Builder *b, MlirValue x, MlirOperation owner) {
  MlirType signless = withoutSigns(typeOf(x));
  if (mlirTypeEqual(typeOf(x), signless) ||
      dtypeMapGet(&((Lowering *)b->state)->shields, x.ptr))
    return;
  if (ignoresSigns(owner)) {
    mlirValueSetType(x, signless);
    return;
  }
  b->loc = locOf(owner);
  mlirRewriterBaseSetInsertionPointAfterValue(b->rewriter, x);
  MlirValue cast = buildDisguise(b, x, signless);
  mlirRewriterBaseReplaceAllUsesExcept(b->rewriter, x, cast, definingOp(cast));
}

static MlirWalkResult stripSigns(MlirOperation op, void *builder) {
  for (intptr_t i = 0; i < numResults(op); ++i)
    stripValue(builder, resultOf(op, i), op);
  for (intptr_t r = 0; r < mlirOperationGetNumRegions(op); ++r)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, r))
      for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i)
        stripValue(builder, mlirBlockGetArgument(block, i), op);
  if (ignoresSigns(op))
    stripAttributes(op);
  return MlirWalkResultAdvance;
}

void dtypeLowerTypes(MlirOperation root, Lowering *lowering) {
  dtypeReplaceEverywhere(root, lowerDialectType, NULL);
  Builder b = dtypeBuilderCreate(root);
  b.state = lowering;
  mlirOperationWalk(root, shieldOperands, &b, MlirWalkPostOrder);
  mlirOperationWalk(root, stripSigns, &b, MlirWalkPostOrder);
  dtypeBuilderDestroy(&b);
}
