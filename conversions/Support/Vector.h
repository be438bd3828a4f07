// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Takes builtin vectors apart, and puts them together, at static positions.

#ifndef DTYPE_CONVERSIONS_SUPPORT_VECTOR_H
#define DTYPE_CONVERSIONS_SUPPORT_VECTOR_H

#include "conversions/Support/Builder.h"

/// Returns what is left of a vector type once `count` leading indices are set.
static inline MlirType innerTypeOf(MlirType vector, int count) {
  MlirType element = mlirShapedTypeGetElementType(vector);
  int64_t rank = mlirShapedTypeGetRank(vector) - count;
  if (rank == 0)
    return element;
  int64_t shape[rank];
  for (int64_t d = 0; d < rank; ++d)
    shape[d] = mlirShapedTypeGetDimSize(vector, count + d);
  return mlirVectorTypeGet(rank, shape, element);
}

static inline MlirValue extractAt(Builder *b, MlirValue vector, int count,
                                  const int64_t *indices) {
  MlirAttribute position = mlirDenseI64ArrayGet(b->context, count, indices);
  return buildValueWith(b, "vector.extract", innerTypeOf(typeOf(vector), count),
                        VALUES(vector), ATTRS({"static_position", position}));
}

static inline MlirValue insertAt(Builder *b, MlirValue part, MlirValue vector,
                                 int count, const int64_t *indices) {
  MlirAttribute position = mlirDenseI64ArrayGet(b->context, count, indices);
  return buildValueWith(b, "vector.insert", typeOf(vector),
                        VALUES(part, vector),
                        ATTRS({"static_position", position}));
}

#endif // DTYPE_CONVERSIONS_SUPPORT_VECTOR_H
