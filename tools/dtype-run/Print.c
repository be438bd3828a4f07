// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Prints tensors. Of a large one, only the ends of each dimension are shown.

#include "tools/dtype-run/Print.h"

#include "tools/dtype-run/Numbers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MaxPrinted = 1000, EdgeItems = 3 };

bool isElided(const DtypeTensor *tensor, const Options *options) {
  // An empty tensor can still have a great many empty rows.
  int64_t items = 1;
  const int64_t *shape = dtypeTensorGetShape(tensor);
  for (int d = 0; d < dtypeTensorGetRank(tensor) && shape[d]; ++d)
    items *= shape[d];
  return items > MaxPrinted && !options->full;
}

void printValue(long double value, DtypeKind kind, bool isJson) {
  printf(isJson && !isfinite(value) ? "\"%s\"" : "%s",
         spellNumber(value, kind).text);
}

static void printElement(const DtypeTensor *tensor, const int64_t *index,
                         const Options *options) {
  DtypeKind kind = dtypeTensorGetKind(tensor);
  int size = dtypeKindGetSize(kind);
  uint64_t bits = 0;
  memcpy(&bits, dtypeTensorGetAddress(tensor, index), size);
  if (options->hex)
    printf(options->json ? "\"0x%0*" PRIX64 "\"" : "0x%0*" PRIX64, 2 * size,
           bits);
  else
    printValue(valueOfBits(bits, kind), kind, options->json);
}

static void printPart(const DtypeTensor *tensor, int64_t *index, int d,
                      const Options *options) {
  if (d == dtypeTensorGetRank(tensor)) {
    printElement(tensor, index, options);
    return;
  }
  int64_t size = dtypeTensorGetShape(tensor)[d];
  bool skips = size > 2 * EdgeItems && isElided(tensor, options);
  putchar('[');
  for (index[d] = 0; index[d] < size; ++index[d]) {
    if (index[d])
      fputs(", ", stdout);
    if (skips && index[d] == EdgeItems) {
      fputs("..., ", stdout);
      index[d] = size - EdgeItems;
    }
    printPart(tensor, index, d + 1, options);
  }
  putchar(']');
}

void printTensor(const DtypeTensor *tensor, const Options *options) {
  int64_t index[DtypeMaxRank];
  printPart(tensor, index, 0, options);
}

void printIndex(FILE *file, const DtypeTensor *tensor, int64_t position) {
  int64_t rest = dtypeTensorGetNumElements(tensor);
  fputc('[', file);
  for (int d = 0; d < dtypeTensorGetRank(tensor); ++d) {
    rest /= dtypeTensorGetShape(tensor)[d];
    fprintf(file, "%s%" PRId64, d ? ", " : "", position / rest);
    position %= rest;
  }
  fputc(']', file);
}
