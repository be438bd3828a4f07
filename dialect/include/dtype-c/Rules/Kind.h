// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Kinds: the element types that dtype knows. These functions are pure, need no
// MLIR context, and may be called from any thread.

#ifndef DTYPE_C_RULES_KIND_H
#define DTYPE_C_RULES_KIND_H

#include "dtype-c/Rules/Export.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The numbers are part of the ABI: new kinds are appended.
typedef enum DtypeKind {
  /// No kind: what a query gives when it has no answer.
  DtypeKindUnknown = -1,
  DtypeKindBool,
  DtypeKindI8,
  DtypeKindU8,
  DtypeKindI16,
  DtypeKindU16,
  DtypeKindI32,
  DtypeKindU32,
  DtypeKindI64,
  DtypeKindU64,
  DtypeKindF8E4M3FN,
  DtypeKindF8E5M2,
  DtypeKindF16,
  DtypeKindBF16,
  DtypeKindF32,
  DtypeKindF64,
  DtypeKindVoid,
  DtypeKindIndex,
  DtypeNumKinds
} DtypeKind;

/// Returns the kind's spelling as a static string, or "unknown".
DTYPE_EXPORTED const char *dtypeKindGetName(DtypeKind kind);

/// Returns the kind that `name` spells, or `DtypeKindUnknown`.
DTYPE_EXPORTED DtypeKind dtypeKindParse(const char *name, size_t length);

/// Returns the bytes that one value takes in memory: 1 for `bool`, 0 for
/// `void`, and -1 for what is not a kind.
DTYPE_EXPORTED int dtypeKindGetSize(DtypeKind kind);

DTYPE_EXPORTED bool dtypeKindIsFloat(DtypeKind kind);

/// True for the signed integers and `index`.
DTYPE_EXPORTED bool dtypeKindIsSigned(DtypeKind kind);

/// True for the unsigned integers, of which `bool` is not one.
DTYPE_EXPORTED bool dtypeKindIsUnsigned(DtypeKind kind);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_RULES_KIND_H
