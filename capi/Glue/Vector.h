// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowerings of vector ops that are in none of upstream's passes.

#ifndef DTYPE_CAPI_GLUE_VECTOR_H
#define DTYPE_CAPI_GLUE_VECTOR_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Takes each `vector.scan` below `root` apart into slices and arithmetic.
void dtypeVectorLowerScans(MlirOperation root);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_CAPI_GLUE_VECTOR_H
