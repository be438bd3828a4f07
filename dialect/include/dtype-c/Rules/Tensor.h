// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Typed tensors: a kind, a shape and strides over data that views share. They
// need no MLIR context.
//
// The caller destroys what `Create` returns; the data lives until its last view
// is gone. `Create` returns null for a kind without a size, a negative or
// overflowing shape, or a lack of memory. Only the elements of a tensor ever
// change, so any thread may use or destroy a view, but writes to elements are
// not synchronised.

#ifndef DTYPE_C_RULES_TENSOR_H
#define DTYPE_C_RULES_TENSOR_H

#include "dtype-c/Rules/Kind.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { DtypeMaxRank = 64 };

typedef struct DtypeTensor DtypeTensor;

/// Returns the bytes that a contiguous tensor takes, or -1 if there can be no
/// such tensor.
DTYPE_EXPORTED int64_t dtypeTensorComputeSize(DtypeKind kind, int rank,
                                              const int64_t *shape);

/// Creates a contiguous tensor of zeros, aligned to 64 bytes.
DTYPE_EXPORTED DtypeTensor *dtypeTensorCreate(DtypeKind kind, int rank,
                                              const int64_t *shape);

/// Creates a tensor whose first element is at `data`, without copying. Strides
/// count elements and may be zero or negative; null means contiguous. A `bool`
/// is a byte that holds 0 or 1. Unless it is null, `release(userData)` is
/// called when the last view is destroyed, though not if this call fails.
DTYPE_EXPORTED DtypeTensor *
dtypeTensorCreateFromData(DtypeKind kind, int rank, const int64_t *shape,
                          const int64_t *strides, void *data,
                          void (*release)(void *), void *userData);

/// Creates a view that repeats `tensor` to fill `shape`, by strides of zero.
/// Returns null if NumPy's rules do not broadcast the one to the other.
DTYPE_EXPORTED DtypeTensor *
dtypeTensorCreateBroadcast(const DtypeTensor *tensor, int rank,
                           const int64_t *shape);

/// Creates a contiguous copy, with each element cast as by `dtype.cast`.
DTYPE_EXPORTED DtypeTensor *
dtypeTensorCreateCast(const DtypeTensor *tensor, DtypeKind kind, bool saturate);

/// Does nothing with null.
DTYPE_EXPORTED void dtypeTensorDestroy(DtypeTensor *tensor);

/// Copies the elements of `source`, which must not overlap those of `target`.
/// Returns false if the kinds or the shapes differ.
DTYPE_EXPORTED bool dtypeTensorAssign(DtypeTensor *target,
                                      const DtypeTensor *source);

DTYPE_EXPORTED DtypeKind dtypeTensorGetKind(const DtypeTensor *tensor);
DTYPE_EXPORTED int dtypeTensorGetElementSize(const DtypeTensor *tensor);
DTYPE_EXPORTED int64_t dtypeTensorGetNumElements(const DtypeTensor *tensor);
DTYPE_EXPORTED int dtypeTensorGetRank(const DtypeTensor *tensor);

/// These two arrays have an entry for each dimension, and belong to the tensor.
DTYPE_EXPORTED const int64_t *dtypeTensorGetShape(const DtypeTensor *tensor);
DTYPE_EXPORTED const int64_t *dtypeTensorGetStrides(const DtypeTensor *tensor);

/// Tells whether the elements follow one another in row-major order.
DTYPE_EXPORTED bool dtypeTensorIsContiguous(const DtypeTensor *tensor);

/// Returns the address of the first element.
DTYPE_EXPORTED void *dtypeTensorGetData(const DtypeTensor *tensor);

/// Sets `offset` to the distance, in elements, from the first element to the
/// one at `index`. Returns false if that lies outside the shape.
DTYPE_EXPORTED bool dtypeTensorGetOffset(const DtypeTensor *tensor,
                                         const int64_t *index, int64_t *offset);

/// Returns the address of the element at `index`, or null outside the shape.
DTYPE_EXPORTED void *dtypeTensorGetAddress(const DtypeTensor *tensor,
                                           const int64_t *index);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_RULES_TENSOR_H
