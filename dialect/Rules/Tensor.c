// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A tensor is a view of counted storage. Its sizes are checked once, when it is
// created, so that no arithmetic on its indices can overflow later.

#include "dtype-c/Rules/Tensor.h"

#include "dialect/Rules/Bulk.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/// A cache line, and the widest vector that an instruction wants aligned.
enum { Alignment = 64 };

typedef struct Storage {
  atomic_long views;
  void (*release)(void *);
  void *userData;
} Storage;

struct DtypeTensor {
  DtypeKind kind;
  int rank;
  char *data;
  Storage *storage;
  int64_t *strides;
  /// The strides follow the shape in the same allocation.
  int64_t shape[];
};

int64_t dtypeTensorComputeSize(DtypeKind kind, int rank, const int64_t *shape) {
  int64_t size = dtypeKindGetSize(kind);
  if (size <= 0 || rank < 0 || rank > DtypeMaxRank)
    return -1;
  // An empty dimension does not excuse the others: their strides must exist.
  bool empty = false;
  for (int d = 0; d < rank; ++d) {
    empty |= shape[d] == 0;
    if (shape[d] < 0 ||
        (shape[d] && __builtin_mul_overflow(size, shape[d], &size)))
      return -1;
  }
  return empty ? 0 : size;
}

/// Tells whether the distance in bytes between any two elements has a value.
static bool stridesFit(const DtypeTensor *tensor) {
  int64_t span = 0, step;
  for (int d = 0; d < tensor->rank; ++d) {
    int64_t stride = tensor->strides[d];
    int64_t size = dtypeTensorGetElementSize(tensor);
    if (__builtin_mul_overflow(stride, stride < 0 ? -size : size, &step) ||
        (tensor->shape[d] &&
         __builtin_mul_overflow(step, tensor->shape[d] - 1, &step)) ||
        __builtin_add_overflow(span, step, &span))
      return false;
  }
  return true;
}

/// Returns a contiguous tensor that has no data yet.
static DtypeTensor *createHeader(DtypeKind kind, int rank,
                                 const int64_t *shape) {
  if (dtypeTensorComputeSize(kind, rank, shape) < 0)
    return NULL;
  DtypeTensor *tensor = malloc(sizeof *tensor + 2 * rank * sizeof *shape);
  if (!tensor)
    return NULL;
  *tensor = (DtypeTensor){kind, rank, .strides = tensor->shape + rank};
  int64_t stride = 1;
  for (int d = rank - 1; d >= 0; --d) {
    tensor->shape[d] = shape[d];
    tensor->strides[d] = stride;
    stride *= shape[d] ? shape[d] : 1;
  }
  return tensor;
}

DtypeTensor *dtypeTensorCreateFromData(DtypeKind kind, int rank,
                                       const int64_t *shape,
                                       const int64_t *strides, void *data,
                                       void (*release)(void *),
                                       void *userData) {
  DtypeTensor *tensor = createHeader(kind, rank, shape);
  if (!tensor)
    return NULL;
  if (strides)
    memcpy(tensor->strides, strides, rank * sizeof *strides);
  if (!strides || stridesFit(tensor))
    tensor->storage = malloc(sizeof(Storage));
  if (!tensor->storage) {
    free(tensor);
    return NULL;
  }
  *tensor->storage = (Storage){1, release, userData};
  tensor->data = data;
  return tensor;
}

DtypeTensor *dtypeTensorCreate(DtypeKind kind, int rank, const int64_t *shape) {
  int64_t size = dtypeTensorComputeSize(kind, rank, shape);
  char *memory = size < 0 ? NULL : calloc((size_t)size + Alignment, 1);
  if (!memory)
    return NULL;
  char *data = memory + -(uintptr_t)memory % Alignment;
  DtypeTensor *tensor =
      dtypeTensorCreateFromData(kind, rank, shape, NULL, data, free, memory);
  if (!tensor)
    free(memory);
  return tensor;
}

DtypeTensor *dtypeTensorCreateBroadcast(const DtypeTensor *tensor, int rank,
                                        const int64_t *shape) {
  DtypeTensor *view =
      rank < tensor->rank ? NULL : createHeader(tensor->kind, rank, shape);
  if (!view)
    return NULL;
  for (int d = 0; d < rank; ++d) {
    int source = d - (rank - tensor->rank);
    bool repeats = source < 0 || tensor->shape[source] != shape[d];
    if (repeats && source >= 0 && tensor->shape[source] != 1) {
      free(view);
      return NULL;
    }
    view->strides[d] = repeats ? 0 : tensor->strides[source];
  }
  view->data = tensor->data;
  view->storage = tensor->storage;
  atomic_fetch_add(&view->storage->views, 1);
  return view;
}

void dtypeTensorDestroy(DtypeTensor *tensor) {
  if (!tensor)
    return;
  Storage *storage = tensor->storage;
  if (atomic_fetch_sub(&storage->views, 1) == 1) {
    if (storage->release)
      storage->release(storage->userData);
    free(storage);
  }
  free(tensor);
}

/// Copies the part of `source` at `from` that spans the dimensions from `d` on.
static void copyPart(DtypeTensor *target, char *to, const DtypeTensor *source,
                     const char *from, int d, int64_t size) {
  if (d == source->rank) {
    memcpy(to, from, size);
    return;
  }
  int64_t toStep = target->strides[d] * size;
  int64_t fromStep = source->strides[d] * size;
  if (d == source->rank - 1 && toStep == size && fromStep == size) {
    memcpy(to, from, source->shape[d] * size);
    return;
  }
  for (int64_t i = 0; i < source->shape[d]; ++i)
    copyPart(target, to + i * toStep, source, from + i * fromStep, d + 1, size);
}

bool dtypeTensorAssign(DtypeTensor *target, const DtypeTensor *source) {
  if (target->kind != source->kind || target->rank != source->rank ||
      memcmp(target->shape, source->shape, source->rank * sizeof(int64_t)) != 0)
    return false;
  if (dtypeTensorGetNumElements(source))
    copyPart(target, target->data, source, source->data, 0,
             dtypeTensorGetElementSize(source));
  return true;
}

DtypeTensor *dtypeTensorCreateCast(const DtypeTensor *tensor, DtypeKind kind,
                                   bool saturate) {
  bool copies = kind == tensor->kind && !saturate;
  if (!copies && !dtypeTensorIsContiguous(tensor)) {
    DtypeTensor *packed = dtypeTensorCreateCast(tensor, tensor->kind, false);
    DtypeTensor *cast =
        packed ? dtypeTensorCreateCast(packed, kind, saturate) : NULL;
    dtypeTensorDestroy(packed);
    return cast;
  }
  DtypeTensor *cast = dtypeTensorCreate(kind, tensor->rank, tensor->shape);
  if (cast && copies)
    dtypeTensorAssign(cast, tensor);
  else if (cast)
    dtypeConvertArray(
        cast->data, tensor->data, dtypeTensorGetNumElements(tensor),
        dtypeKindGetFormat(tensor->kind), dtypeKindGetFormat(kind),
        saturate ? DtypeOverflowSaturate : DtypeOverflowDefault);
  return cast;
}

DtypeKind dtypeTensorGetKind(const DtypeTensor *tensor) { return tensor->kind; }

int dtypeTensorGetElementSize(const DtypeTensor *tensor) {
  return dtypeKindGetSize(tensor->kind);
}

int64_t dtypeTensorGetNumElements(const DtypeTensor *tensor) {
  int64_t count = 1;
  for (int d = 0; d < tensor->rank; ++d)
    count *= tensor->shape[d];
  return count;
}

int dtypeTensorGetRank(const DtypeTensor *tensor) { return tensor->rank; }

const int64_t *dtypeTensorGetShape(const DtypeTensor *tensor) {
  return tensor->shape;
}

const int64_t *dtypeTensorGetStrides(const DtypeTensor *tensor) {
  return tensor->strides;
}

bool dtypeTensorIsContiguous(const DtypeTensor *tensor) {
  int64_t stride = 1;
  for (int d = tensor->rank - 1; d >= 0; --d) {
    if (tensor->shape[d] != 1 && tensor->strides[d] != stride)
      return dtypeTensorGetNumElements(tensor) == 0;
    stride *= tensor->shape[d];
  }
  return true;
}

void *dtypeTensorGetData(const DtypeTensor *tensor) { return tensor->data; }

bool dtypeTensorGetOffset(const DtypeTensor *tensor, const int64_t *index,
                          int64_t *offset) {
  *offset = 0;
  for (int d = 0; d < tensor->rank; ++d) {
    if (index[d] < 0 || index[d] >= tensor->shape[d])
      return false;
    *offset += index[d] * tensor->strides[d];
  }
  return true;
}

void *dtypeTensorGetAddress(const DtypeTensor *tensor, const int64_t *index) {
  int64_t offset;
  if (!dtypeTensorGetOffset(tensor, index, &offset))
    return NULL;
  return tensor->data + offset * dtypeTensorGetElementSize(tensor);
}
