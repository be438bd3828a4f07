// Arguments are never written, each result is the caller's to free, and nothing
// else stays allocated.
//
// RUN: dtype-opt %S/Inputs/ownership.mlir --dtype-lower-to-llvm \
// RUN:   | mlir-translate --mlir-to-llvmir \
// RUN:   | llc -O0 -filetype=obj -relocation-model=pic -o %t.o
// RUN: %cc %s %t.o -fno-builtin -Wl,--wrap=aligned_alloc,--wrap=free -o %t
// RUN: %t | FileCheck %s --match-full-lines

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Buffer {
  float *allocated, *aligned;
  int64_t offset, size, stride;
} Buffer;

// NOLINTBEGIN(readability-identifier-naming): MLIR and the linker name these.
typedef void Function(Buffer *results, const Buffer *argument);
Function _mlir_ciface_overwrite, _mlir_ciface_aliases, _mlir_ciface_loop,
    _mlir_ciface_branches, _mlir_ciface_slice, _mlir_ciface_mixed;
float stack(int64_t rounds);

static int live, peak;
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *memory);

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  if (++live > peak)
    peak = live;
  return __real_aligned_alloc(alignment, size);
}

void __wrap_free(void *memory) {
  --live;
  __real_free(memory);
}
// NOLINTEND(readability-identifier-naming)

static void show(Function *function, int numResults) {
  // In read-only memory, so that a write traps.
  static const float data[] = {1, 2, 3, 4};
  Buffer argument = {(float *)data, (float *)data, 0, 4, 1}, results[4];
  function(results, &argument);
  for (Buffer *r = results; r < results + numResults; ++r) {
    for (int64_t i = 0; i < r->size; ++i)
      printf("%g ", r->aligned[r->offset + i * r->stride]);
    printf("| ");
    free(r->allocated);
  }
  printf("%d live\n", live);
}

int main(void) {
  // CHECK: 9 2 3 4 | 0 live
  show(_mlir_ciface_overwrite, 1);
  // CHECK-NEXT: 1 2 3 4 | 1 1 1 1 | 2 4 6 8 | 2 4 6 8 | 0 live
  show(_mlir_ciface_aliases, 4);
  // CHECK-NEXT: 100 200 300 400 | 0 live
  show(_mlir_ciface_loop, 1);
  // CHECK-NEXT: 10 20 30 40 | 0 live
  show(_mlir_ciface_branches, 1);
  // CHECK-NEXT: -2 -4 | 0 live
  show(_mlir_ciface_slice, 1);
  // CHECK-NEXT: 11 12 13 14 | 0 live
  show(_mlir_ciface_mixed, 1);
  // CHECK-NEXT: 1000001
  printf("%.0f\n", stack(1000000));
  // The loops free as they go.
  return peak > 20;
}
