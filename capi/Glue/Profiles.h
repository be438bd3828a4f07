// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads back the profiles that a host added to a context.

#ifndef DTYPE_CAPI_GLUE_PROFILES_H
#define DTYPE_CAPI_GLUE_PROFILES_H

#include "dtype-c/Profile.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Returns the profile at `index`, the newest first, or null past the last.
const DtypeProfile *dtypeContextGetProfile(MlirContext context, intptr_t index);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_CAPI_GLUE_PROFILES_H
