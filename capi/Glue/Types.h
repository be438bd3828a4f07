// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Generic access to types, whatever their dialect.

#ifndef DTYPE_CAPI_GLUE_TYPES_H
#define DTYPE_CAPI_GLUE_TYPES_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Returns the name of the type's class, such as "builtin.f32".
MlirStringRef dtypeTypeGetRegisteredName(MlirType type);

/// Tells whether `type`, or a type that is nested in it, `matches`.
bool dtypeTypeContains(MlirType type, bool (*matches)(MlirType));

/// Returns a shaped type with another element and all else unchanged.
MlirType dtypeShapedTypeClone(MlirType type, MlirType element);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_CAPI_GLUE_TYPES_H
