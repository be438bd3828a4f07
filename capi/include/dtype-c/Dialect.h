// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect and its types.

#ifndef DTYPE_C_DIALECT_H
#define DTYPE_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Dtype, dtype);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_DIALECT_H
