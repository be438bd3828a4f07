// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Memory that lives as long as one run of a pass, and is freed in one call.

#ifndef DTYPE_CONVERSIONS_SUPPORT_ARENA_H
#define DTYPE_CONVERSIONS_SUPPORT_ARENA_H

#include <stddef.h>

/// Starts out zeroed.
typedef struct Arena {
  struct Chunk *chunks;
  char *next;
  size_t left, total;
} Arena;

/// Returns zeroed memory. Like MLIR, it aborts when there is none.
void *dtypeArenaAllocate(Arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));

void dtypeArenaDestroy(Arena *arena);

/// Returns memory outside any arena, for `free`. A large block lies in huge
/// pages where it can, since its page faults would cost more than the work on
/// it.
void *dtypeAllocatePages(size_t bytes) __attribute__((returns_nonnull));

/// Returns `items`, or a larger copy if `size` has reached `*capacity`.
void *dtypeArenaGrow(Arena *arena, void *items, size_t size, size_t *capacity,
                     size_t itemSize) __attribute__((returns_nonnull));

#define NEW(arena, Type, count)                                                \
  ((Type *)dtypeArenaAllocate(arena, count, sizeof(Type)))

/// A growing array in an arena. It starts out zeroed.
#define LIST(Type)                                                             \
  struct {                                                                     \
    Type *items; /* NOLINT(bugprone-macro-parentheses) */                      \
    size_t size, capacity;                                                     \
  }

#define PUSH(arena, list, ...)                                                 \
  do {                                                                         \
    __typeof__(*(list).items) pushed = __VA_ARGS__;                            \
    if ((list).size == (list).capacity)                                        \
      (list).items =                                                           \
          dtypeArenaGrow(arena, (list).items, (list).size, &(list).capacity,   \
                         sizeof(__typeof__(pushed)[1]));                       \
    (list).items[(list).size++] = pushed;                                      \
  } while (0)

#endif // DTYPE_CONVERSIONS_SUPPORT_ARENA_H
