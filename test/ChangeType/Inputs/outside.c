// Functions that a program calls, and whose types it cannot change.

#include <stdint.h>

typedef struct Buffer {
  double *allocated, *data;
  int64_t offset, size, stride;
} Buffer;

// NOLINTBEGIN(readability-identifier-naming)
void _mlir_ciface_times_ten(Buffer *b) {
  for (int64_t i = 0; i < b->size; ++i)
    b->data[b->offset + i * b->stride] *= 10;
}

double _mlir_ciface_first(Buffer *b) { return b->data[b->offset]; }
// NOLINTEND(readability-identifier-naming)
