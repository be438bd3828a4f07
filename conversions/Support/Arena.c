// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A bump allocator over chunks that grow by half each time.

#include "conversions/Support/Arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FirstChunk = 1 << 10, HugePage = 2 << 20, Alignment = 16 };

typedef struct Chunk {
  struct Chunk *next;
  _Alignas(Alignment) char data[];
} Chunk;

void *dtypeAllocatePages(size_t bytes) {
  size_t alignment = bytes < HugePage ? Alignment : HugePage;
  void *memory = aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  if (!memory)
    abort();
#ifdef MADV_HUGEPAGE
  if (bytes >= HugePage)
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

/// Leaves the memory untouched: a page that is never used costs nothing.
static void *reserve(Arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
    abort();
  bytes = (bytes + Alignment - 1) / Alignment * Alignment;
  if (bytes >= arena->left) {
    arena->left = FirstChunk + bytes + arena->total / 2;
    arena->total += arena->left;
    Chunk *chunk = dtypeAllocatePages(sizeof(Chunk) + arena->left);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->data;
  }
  arena->next += bytes;
  arena->left -= bytes;
  return arena->next - bytes;
}

void *dtypeArenaAllocate(Arena *arena, size_t count, size_t size) {
  return memset(reserve(arena, count, size), 0, count * size);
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
  *capacity = size ? 4 * size : 4;
  void *grown = reserve(arena, *capacity, itemSize);
  return size ? memcpy(grown, items, size * itemSize) : grown;
}
