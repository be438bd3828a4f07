// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The version that the library was built with.

#include "dtype-c/Version.h"

DtypeVersion dtypeGetVersion(void) {
  return (DtypeVersion){DTYPE_VERSION_MAJOR, DTYPE_VERSION_MINOR,
                        DTYPE_VERSION_PATCH, DTYPE_FORMAT_VERSION};
}

const char *dtypeGetVersionString(void) { return DTYPE_VERSION_STRING; }
