// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tensor globals of ml_program become memref globals.
//
// Upstream's bufferization of them is unsound: a store of a tensor that is read
// again stores an uninitialised buffer, and a loaded value changes with the
// next store.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/Support/Arena.h"
#include "conversions/Support/Patterns.h"
#include "conversions/Support/Types.h"

static bool hasBuffer(MlirType type) {
  return mlirTypeIsARankedTensor(type) && mlirShapedTypeHasStaticShape(type);
}

static MlirType bufferType(Builder *b, MlirType tensor) {
  Arena *arena = b->state;
  intptr_t rank = mlirShapedTypeGetRank(tensor);
  int64_t *shape = NEW(arena, int64_t, rank);
  for (intptr_t i = 0; i < rank; ++i)
    shape[i] = mlirShapedTypeGetDimSize(tensor, i);
  return mlirMemRefTypeContiguousGet(elementOf(tensor), rank, shape,
                                     mlirAttributeGetNull());
}

static MlirLogicalResult lowerGlobal(Builder *b, MlirOperation op) {
  MlirType type = mlirTypeAttrGetValue(attrOf(op, "type"));
  if (!hasBuffer(type))
    return failure();
  // A unit attribute is no value yet; none at all makes the global external.
  MlirAttribute value = attrOf(op, "value");
  if (mlirAttributeIsNull(value))
    value = mlirUnitAttrGet(b->context);
  else if (!mlirAttributeIsAElements(value))
    value = mlirAttributeGetNull();
  bool external = mlirAttributeIsNull(value);
  Attrs attrs = ATTRS(
      {"sym_name", attrOf(op, "sym_name")},
      {"sym_visibility", external ? value : attrOf(op, "sym_visibility")},
      {"type", mlirTypeAttrGet(bufferType(b, type))}, {"initial_value", value});
  dtypeBuild(b, (OpSpec){.name = "memref.global", .attrs = attrs});
  return eraseOp(b, op);
}

static MlirValue getBuffer(Builder *b, MlirOperation access, MlirType type) {
  return buildValueWith(b, "memref.get_global", bufferType(b, type),
                        (Values){0}, ATTRS({"name", attrOf(access, "global")}));
}

static MlirLogicalResult lowerLoad(Builder *b, MlirOperation op) {
  MlirType type = typeOf(resultOf(op, 0));
  if (!hasBuffer(type))
    return failure();
  MlirValue x = buildValueWith(
      b, "bufferization.to_tensor", type, VALUES(getBuffer(b, op, type)),
      ATTRS({"restrict", mlirUnitAttrGet(b->context)}));
  if (!isA(op, "ml_program.global_load_const"))
    x = buildValueWith(b, "bufferization.alloc_tensor", type, VALUES(x),
                       ATTRS(SEGMENTS(b, 0, 1, 0)));
  return replaceOp(b, op, x);
}

static MlirLogicalResult lowerStore(Builder *b, MlirOperation op) {
  MlirValue x = operandOf(op, 0);
  if (!hasBuffer(typeOf(x)))
    return failure();
  dtypeBuild(
      b, (OpSpec){.name = "bufferization.materialize_in_destination",
                  .operands = VALUES(x, getBuffer(b, op, typeOf(x))),
                  .attrs = ATTRS({"writable", mlirUnitAttrGet(b->context)})});
  return eraseOp(b, op);
}

static const Pattern patterns[] = {
    {"ml_program.global", lowerGlobal},
    {"ml_program.global_load", lowerLoad},
    {"ml_program.global_load_const", lowerLoad},
    {"ml_program.global_store", lowerStore},
};

MlirLogicalResult dtypeLowerGlobals(MlirOperation module) {
  Arena arena = {0};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), &arena);
  dtypeArenaDestroy(&arena);
  return success();
}
