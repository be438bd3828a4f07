// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The private part of the bindings of the dialect.

#ifndef DTYPE_CAPI_GLUE_DIALECT_H
#define DTYPE_CAPI_GLUE_DIALECT_H

#include "dialect/Rules/Ops.h"

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Returns the type of a valid spec. The dialect must be loaded, unless the
/// type is builtin.
MlirType dtypeTypeGetUnchecked(MlirContext context, const DtypeTypeSpec *spec);

/// Returns an op of the dialect as the rules read it. `operands` must have room
/// for each of its operands.
DtypeOp dtypeOperationDescribe(MlirOperation op, DtypeTypeSpec *operands);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_CAPI_GLUE_DIALECT_H
