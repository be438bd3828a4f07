// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How far an output of the changed program lies from the original.

#ifndef DTYPE_TOOLS_DTYPE_RUN_COMPARE_H
#define DTYPE_TOOLS_DTYPE_RUN_COMPARE_H

#include "dtype-c/Rules/Tensor.h"

typedef struct Comparison {
  /// The largest errors where both values are finite. The relative one leaves
  /// out original zeros; the scaled one is the absolute one over the largest
  /// original magnitude.
  double absolute, relative, scaled;
  int64_t newNans, newInfinities;
  /// Original NaNs and infinities that became finite.
  int64_t lostSpecials;
  /// The elements that miss the tolerance, the three counts above included.
  int64_t outside;
  /// The element that misses it by most, in row-major order, or -1 if none
  /// does.
  int64_t worst;
  long double worstOriginal, worstChanged;
} Comparison;

/// Compares contiguous tensors of one shape. An element is within tolerance if
/// |changed - original| <= atol + rtol * |original|.
Comparison compareTensors(const DtypeTensor *original,
                          const DtypeTensor *changed, double rtol, double atol);

#endif // DTYPE_TOOLS_DTYPE_RUN_COMPARE_H
