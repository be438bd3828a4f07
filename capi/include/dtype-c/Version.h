// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The version of the library. Within one major version the API only grows.

#ifndef DTYPE_C_VERSION_H
#define DTYPE_C_VERSION_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The version of these headers. The build reads it from here.
#define DTYPE_VERSION_MAJOR 0
#define DTYPE_VERSION_MINOR 1
#define DTYPE_VERSION_PATCH 0
#define DTYPE_VERSION_STRING "0.1.0"

/// The version of the dialect's text and bytecode.
#define DTYPE_FORMAT_VERSION 1

typedef struct DtypeVersion {
  int major, minor, patch;
  int format;
} DtypeVersion;

/// Returns the version of the library that is loaded. Any thread may call it.
MLIR_CAPI_EXPORTED DtypeVersion dtypeGetVersion(void);

/// Returns the same as text, such as "0.1.0". The string is static.
MLIR_CAPI_EXPORTED const char *dtypeGetVersionString(void);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_VERSION_H
