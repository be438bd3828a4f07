// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Maps a fence, the data and another fence, and opens only the middle.

#include "tools/dtype-run/Fenced.h"

#include "tools/dtype-run/Numbers.h"

#include <stdlib.h>
#include <sys/mman.h>

/// A multiple of any page size, and wider than most rows that a loop skips.
enum { FenceSize = 1 << 20 };

typedef struct Mapping {
  char *start;
  size_t size;
} Mapping;

static void unmap(void *data) {
  Mapping *mapping = data;
  munmap(mapping->start, mapping->size);
  free(mapping);
}

DtypeTensor *createFenced(const DtypeTensor *tensor, DtypeKind kind) {
  int rank = dtypeTensorGetRank(tensor);
  const int64_t *shape = dtypeTensorGetShape(tensor);
  int64_t size = dtypeTensorComputeSize(kind, rank, shape);
  size_t open = ((size_t)size + FenceSize - 1) / FenceSize * FenceSize;
  Mapping *mapping = ALLOCATE(Mapping, 1);
  mapping->size = FenceSize + open + FenceSize;
  mapping->start =
      mmap(NULL, mapping->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (size < 0 || mapping->start == MAP_FAILED ||
      mprotect(mapping->start + FenceSize, open, PROT_READ | PROT_WRITE) != 0)
    fatal("%s does not fit in memory", spellShape(rank, shape, kind).text);

  DtypeTensor *fenced = checked(dtypeTensorCreateFromData(
      kind, rank, shape, NULL, mapping->start + FenceSize + open - size, unmap,
      mapping));
  if (!dtypeTensorAssign(fenced, tensor)) {
    DtypeTensor *cast = checked(dtypeTensorCreateCast(tensor, kind, false));
    dtypeTensorAssign(fenced, cast);
    dtypeTensorDestroy(cast);
  }
  return fenced;
}
