// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Text for users, by way of LLVM's support library.

#ifndef DTYPE_CAPI_GLUE_OUTPUT_H
#define DTYPE_CAPI_GLUE_OUTPUT_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Prints `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void dtypeJsonQuote(MlirStringRef text, MlirStringCallback callback,
                    void *userData);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_CAPI_GLUE_OUTPUT_H
