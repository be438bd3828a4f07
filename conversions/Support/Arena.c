// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A bump allocator over a list of chunks.

#include "conversions/Support/Arena.h"

#include <stdlib.h>
#include <string.h>

enum { ChunkSize = 16 << 10, Alignment = _Alignof(max_align_t) };

typedef struct Chunk {
  struct Chunk *next;
  max_align_t data[];
} Chunk;

static char *addChunk(Arena *arena, size_t bytes) {
  Chunk *chunk = calloc(1, sizeof(Chunk) + bytes);
  if (!chunk)
    abort();
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  return (char *)chunk->data;
}

void *dtypeArenaAllocate(Arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || (ptrdiff_t)bytes < 0)
    abort();
  bytes = (bytes + Alignment - 1) / Alignment * Alignment;
  if (bytes > ChunkSize / 4)
    return addChunk(arena, bytes);
  if (bytes >= arena->left) {
    arena->next = addChunk(arena, ChunkSize);
    arena->left = ChunkSize;
  }
  arena->next += bytes;
  arena->left -= bytes;
  return arena->next - bytes;
}

void dtypeArenaDestroy(Arena *arena) {
  for (Chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    free(chunk);
  }
  *arena = (Arena){0};
}

void *dtypeArenaGrow(Arena *arena, void *items, size_t size, size_t *capacity,
                     size_t itemSize) {
  *capacity = size ? 2 * size : 4;
  void *grown = dtypeArenaAllocate(arena, *capacity, itemSize);
  return size ? memcpy(grown, items, size * itemSize) : grown;
}
