// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Converts between typed tensors and MLIR's constants. Both directions copy.

#ifndef DTYPE_C_TENSORATTRIBUTE_H
#define DTYPE_C_TENSORATTRIBUTE_H

#include "dtype-c/Rules/Tensor.h"

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Creates a tensor from a dense or `dense_resource` attribute; a splat becomes
/// a broadcast view of one element. The caller destroys it. Returns null for
/// any other attribute, an elided resource, or elements that are of no kind.
MLIR_CAPI_EXPORTED DtypeTensor *
dtypeTensorCreateFromAttribute(MlirAttribute attr);

/// Returns a dense attribute of a builtin tensor type, whose element is what
/// `dtypeKindGetBuiltinType` gives. It is null if memory runs out.
MLIR_CAPI_EXPORTED MlirAttribute
dtypeTensorGetAttribute(MlirContext context, const DtypeTensor *tensor);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_TENSORATTRIBUTE_H
