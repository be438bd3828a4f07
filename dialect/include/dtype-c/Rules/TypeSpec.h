// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A type as plain data, so that the rules need no MLIR context.

#ifndef DTYPE_C_RULES_TYPESPEC_H
#define DTYPE_C_RULES_TYPESPEC_H

#include "dtype-c/Rules/Kind.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A size that is known only at run time. It equals MLIR's own marker.
#define DTYPE_DYNAMIC INT64_MIN

/// The limits of types. Each size is at least 1.
enum {
  DtypeMaxLanes = 4096,
  DtypeMaxMatrixSide = 64,
  DtypeMaxImageSide = 65536,
  /// Of a builtin type that an op of the dialect takes.
  DtypeMaxSpecRank = 16
};
#define DTYPE_MAX_POINTER_LENGTH (INT64_C(1) << 40)

typedef enum DtypeForm {
  /// No type, or one that the dialect cannot work on.
  DtypeFormNone,
  DtypeFormUnknown,
  DtypeFormScalar,
  DtypeFormVector,
  DtypeFormMatrix,
  DtypeFormPointer,
  DtypeFormImage,
  DtypeFormTensor,
  DtypeFormMemRef
} DtypeForm;

typedef enum DtypeAddressSpace {
  DtypeAddressSpaceGlobal,
  DtypeAddressSpaceLocal,
  DtypeAddressSpaceRegister
} DtypeAddressSpace;

/// Leave the fields that a form does not use at zero:
///
///   DtypeTypeSpec float4 = {DtypeFormVector, DtypeKindF32, 1, {4}};
typedef struct DtypeTypeSpec {
  DtypeForm form;
  DtypeKind kind;
  int rank;
  /// Lanes; columns and rows; height and width; the sizes of a tensor or
  /// memref; or, if a pointer's elements are vectors, their lanes.
  int64_t shape[DtypeMaxSpecRank];
  /// Tells `f32` from `!dtype.scalar<f32>`, and likewise for vectors, of which
  /// only the builtin ones may have a rank other than 1.
  bool builtin;
  // The rest describes pointers.
  DtypeAddressSpace space;
  /// The number of elements, or `DTYPE_DYNAMIC`.
  int64_t length;
  /// How many elements one access reaches.
  int64_t lanes;
} DtypeTypeSpec;

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_RULES_TYPESPEC_H
