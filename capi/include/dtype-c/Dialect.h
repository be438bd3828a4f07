// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect and its types. Types belong to their context, and these functions
// may be called wherever that context may be used.
//
// A constructor loads the dialect. Given bad parameters, it emits an error at
// an unknown location and returns a null type. A getter needs a type for which
// the matching `IsA` is true.

#ifndef DTYPE_C_DIALECT_H
#define DTYPE_C_DIALECT_H

#include "dtype-c/Rules/TypeSpec.h"

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Dtype, dtype);

//===----------------------------------------------------------------------===//
// Any type
//===----------------------------------------------------------------------===//

/// Returns the kind of the elements of a dtype type, or of a builtin scalar,
/// vector, tensor or memref. Otherwise returns `DtypeKindUnknown`.
MLIR_CAPI_EXPORTED DtypeKind dtypeTypeGetKind(MlirType type);

/// Returns the same type with another kind. If there is none, as for an image
/// of `bf16`, returns a null type and emits nothing.
MLIR_CAPI_EXPORTED MlirType dtypeTypeWithKind(MlirType type, DtypeKind kind);

/// Returns the builtin scalar of a kind: `i8` for `i8`, `ui8` for `u8`, `i1`
/// for `bool`. Returns a null type for `void`, and emits nothing.
MLIR_CAPI_EXPORTED MlirType dtypeKindGetBuiltinType(MlirContext context,
                                                    DtypeKind kind);

/// Returns a type as the rules read it. The form is `DtypeFormNone` if the ops
/// of the dialect do not take the type.
MLIR_CAPI_EXPORTED DtypeTypeSpec dtypeTypeGetSpec(MlirType type);

/// Constructs the type that `spec` describes.
MLIR_CAPI_EXPORTED MlirType dtypeTypeGet(MlirContext context,
                                         const DtypeTypeSpec *spec);

//===----------------------------------------------------------------------===//
// Each type. `dtypeTypeGetKind` is the getter of the kind for all.
//===----------------------------------------------------------------------===//

MLIR_CAPI_EXPORTED bool dtypeTypeIsAScalar(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID dtypeScalarTypeGetTypeID(void);
MLIR_CAPI_EXPORTED MlirType dtypeScalarTypeGet(MlirContext context,
                                               DtypeKind kind);

MLIR_CAPI_EXPORTED bool dtypeTypeIsAVector(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID dtypeVectorTypeGetTypeID(void);
MLIR_CAPI_EXPORTED MlirType dtypeVectorTypeGet(MlirContext context,
                                               DtypeKind kind, int64_t lanes);
MLIR_CAPI_EXPORTED int64_t dtypeVectorTypeGetLanes(MlirType type);

MLIR_CAPI_EXPORTED bool dtypeTypeIsAMatrix(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID dtypeMatrixTypeGetTypeID(void);
MLIR_CAPI_EXPORTED MlirType dtypeMatrixTypeGet(MlirContext context,
                                               DtypeKind kind, int64_t columns,
                                               int64_t rows);
MLIR_CAPI_EXPORTED int64_t dtypeMatrixTypeGetColumns(MlirType type);
MLIR_CAPI_EXPORTED int64_t dtypeMatrixTypeGetRows(MlirType type);

MLIR_CAPI_EXPORTED bool dtypeTypeIsAPointer(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID dtypePointerTypeGetTypeID(void);
/// `element` is a scalar or a one-dimensional vector, builtin or not. `length`
/// may be `DTYPE_DYNAMIC`, and `lanes` is 1 for a plain pointer.
MLIR_CAPI_EXPORTED MlirType dtypePointerTypeGet(MlirType element,
                                                DtypeAddressSpace space,
                                                int64_t length, int64_t lanes);
/// Returns a `!dtype.scalar` or a `!dtype.vector`.
MLIR_CAPI_EXPORTED MlirType dtypePointerTypeGetElementType(MlirType type);
MLIR_CAPI_EXPORTED DtypeAddressSpace
dtypePointerTypeGetAddressSpace(MlirType type);
MLIR_CAPI_EXPORTED int64_t dtypePointerTypeGetLength(MlirType type);
MLIR_CAPI_EXPORTED int64_t dtypePointerTypeGetLanes(MlirType type);

MLIR_CAPI_EXPORTED bool dtypeTypeIsAImage(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID dtypeImageTypeGetTypeID(void);
MLIR_CAPI_EXPORTED MlirType dtypeImageTypeGet(MlirContext context,
                                              DtypeKind kind, int64_t height,
                                              int64_t width);
MLIR_CAPI_EXPORTED int64_t dtypeImageTypeGetHeight(MlirType type);
MLIR_CAPI_EXPORTED int64_t dtypeImageTypeGetWidth(MlirType type);

MLIR_CAPI_EXPORTED bool dtypeTypeIsAUnknown(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID dtypeUnknownTypeGetTypeID(void);
MLIR_CAPI_EXPORTED MlirType dtypeUnknownTypeGet(MlirContext context);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_DIALECT_H
