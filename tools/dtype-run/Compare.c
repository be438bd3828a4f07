// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compares two tensors a block at a time, on their exact values.

#include "tools/dtype-run/Compare.h"

#include "tools/dtype-run/Numbers.h"

#include <math.h>
#include <stdlib.h>

/// Large enough that a small kind is cast through a table.
enum { BlockSize = 1 << 21 };

typedef struct Tally {
  Comparison result;
  double rtol, atol;
  long double absolute, relative, largest, worstExcess;
} Tally;

static void raiseTo(long double *largest, long double value) {
  if (value > *largest)
    *largest = value;
}

/// Returns by how much the error exceeds the tolerance.
static long double tallyFinite(Tally *tally, long double original,
                               long double changed) {
  long double error = fabsl(changed - original), magnitude = fabsl(original);
  raiseTo(&tally->absolute, error);
  raiseTo(&tally->largest, magnitude);
  if (magnitude == 0)
    return error - tally->atol;
  raiseTo(&tally->relative, error / magnitude);
  return error - (tally->atol + tally->rtol * magnitude);
}

/// No tolerance excuses a special value that came or went.
static long double tallySpecial(Comparison *result, long double original,
                                long double changed) {
  if (original == changed || (isnan(original) && isnan(changed)))
    return 0;
  result->newNans += isnan(changed) != 0;
  result->newInfinities += isinf(changed) != 0;
  result->lostSpecials += isfinite(changed) != 0;
  return INFINITY;
}

static void tallyElement(Tally *tally, int64_t index, long double original,
                         long double changed) {
  Comparison *result = &tally->result;
  long double excess = isfinite(original) && isfinite(changed)
                           ? tallyFinite(tally, original, changed)
                           : tallySpecial(result, original, changed);
  result->outside += excess > 0;
  if (excess <= tally->worstExcess)
    return;
  tally->worstExcess = excess;
  result->worst = index;
  result->worstOriginal = original;
  result->worstChanged = changed;
}

Comparison compareTensors(const DtypeTensor *original,
                          const DtypeTensor *changed, double rtol,
                          double atol) {
  Tally tally = {.result.worst = -1, .rtol = rtol, .atol = atol};
  int64_t total = dtypeTensorGetNumElements(original);
  long double *before = ALLOCATE(long double, BlockSize);
  long double *after = ALLOCATE(long double, BlockSize);
  for (int64_t first = 0; first < total; first += BlockSize) {
    int64_t count = total - first < BlockSize ? total - first : BlockSize;
    readValues(original, first, count, before);
    readValues(changed, first, count, after);
    for (int64_t i = 0; i < count; ++i)
      tallyElement(&tally, first + i, before[i], after[i]);
  }
  free(before);
  free(after);
  tally.result.absolute = (double)tally.absolute;
  tally.result.relative = (double)tally.relative;
  if (tally.absolute > 0)
    tally.result.scaled = (double)(tally.absolute / tally.largest);
  return tally.result;
}
