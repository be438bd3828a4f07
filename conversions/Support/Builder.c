// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The only place that handles an MlirOperationState.

#include "conversions/Support/Builder.h"

#include "capi/Glue/Attributes.h"
#include "conversions/Support/Types.h"
#include "dialect/Rules/Rounding.h"

Builder dtypeBuilderCreate(MlirOperation op) {
  MlirContext context = mlirOperationGetContext(op);
  Builder b = {mlirIRRewriterCreate(context), context, locOf(op), NULL};
  if (!mlirBlockIsNull(mlirOperationGetBlock(op)))
    insertBefore(&b, op);
  return b;
}

void dtypeBuilderDestroy(Builder *b) { mlirIRRewriterDestroy(b->rewriter); }

MlirOperation dtypeBuild(Builder *b, OpSpec spec) {
  MlirOperationState state = mlirOperationStateGet(str(spec.name), b->loc);
  if (spec.results.size)
    mlirOperationStateAddResults(&state, spec.results.size, spec.results.items);
  if (spec.operands.size)
    mlirOperationStateAddOperands(&state, spec.operands.size,
                                  spec.operands.items);
  for (intptr_t i = 0; i < spec.attrs.size; ++i) {
    Attr attr = spec.attrs.items[i];
    if (mlirAttributeIsNull(attr.value))
      continue;
    MlirNamedAttribute named = {mlirIdentifierGet(b->context, str(attr.name)),
                                attr.value};
    mlirOperationStateAddAttributes(&state, 1, &named);
  }
  for (intptr_t i = 0; i < spec.regions; ++i) {
    MlirRegion region = mlirRegionCreate();
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  return mlirRewriterBaseInsert(b->rewriter, mlirOperationCreate(&state));
}

MlirBlock dtypeBuildBlock(Builder *b, MlirOperation op, intptr_t region,
                          Types arguments) {
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  for (intptr_t i = 0; i < arguments.size; ++i)
    mlirBlockAddArgument(block, arguments.items[i], b->loc);
  mlirRegionAppendOwnedBlock(mlirOperationGetRegion(op, region), block);
  mlirRewriterBaseSetInsertionPointToEnd(b->rewriter, block);
  return block;
}

MlirValue dtypeBuildBits(Builder *b, MlirType type, DtypeBits bits) {
  MlirAttribute value = dtypeAttributeFromBits(elementOf(type), bits);
  if (mlirTypeIsAShaped(type))
    value = mlirDenseElementsAttrSplatGet(type, value);
  return buildValueWith(b, "arith.constant", type, (Values){0},
                        ATTRS({"value", value}));
}

MlirValue dtypeBuildNumber(Builder *b, MlirType type, double value) {
  DtypeFormat format = dtypeFormatOf(elementOf(type));
  return dtypeBuildBits(b, type, dtypeBitsFromDouble(value, format));
}
