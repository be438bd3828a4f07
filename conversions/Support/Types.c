// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Questions about builtin types.

#include "conversions/Support/Types.h"

#include "capi/Glue/Types.h"

MlirType dtypeWithElement(MlirType type, MlirType element) {
  return mlirTypeIsAShaped(type) ? dtypeShapedTypeClone(type, element)
                                 : element;
}

DtypeFormat dtypeFormatOf(MlirType type) {
  if (mlirTypeIsAIndex(type))
    return dtypeKindGetFormat(DtypeKindIndex);
  if (mlirTypeIsAInteger(type))
    return dtypeIntegerFormat((int)mlirIntegerTypeGetWidth(type),
                              !mlirIntegerTypeIsUnsigned(type));
  // A builtin float is registered as "builtin." and its spelling.
  static const char prefix[] = "builtin.";
  size_t skip = sizeof prefix - 1;
  MlirStringRef name = dtypeTypeGetRegisteredName(type);
  if (name.length < skip || memcmp(name.data, prefix, skip) != 0)
    return (DtypeFormat){.family = DtypeFamilyNone};
  return dtypeFloatFormat(name.data + skip, name.length - skip);
}

MlirType dtypeFindType(MlirOperation op, bool (*matches)(MlirType)) {
  for (intptr_t i = 0; i < numOperands(op); ++i)
    if (matches(typeOf(operandOf(op, i))))
      return typeOf(operandOf(op, i));
  for (intptr_t i = 0; i < numResults(op); ++i)
    if (matches(typeOf(resultOf(op, i))))
      return typeOf(resultOf(op, i));
  for (intptr_t r = 0; r < mlirOperationGetNumRegions(op); ++r)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, r))
      for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i)
        if (matches(typeOf(mlirBlockGetArgument(block, i))))
          return typeOf(mlirBlockGetArgument(block, i));
  return (MlirType){NULL};
}
