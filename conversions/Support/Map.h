// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A hash map between pointers, for the `ptr` of MLIR's handles.

#ifndef DTYPE_CONVERSIONS_SUPPORT_MAP_H
#define DTYPE_CONVERSIONS_SUPPORT_MAP_H

#include "conversions/Support/Arena.h"

/// Starts out zeroed. Keys are never null.
typedef struct Map {
  struct MapEntry *entries;
  size_t size, capacity;
} Map;

/// Returns the value of `key`, or null.
void *dtypeMapGet(const Map *map, const void *key);

void dtypeMapSet(Arena *arena, Map *map, const void *key, const void *value);

#endif // DTYPE_CONVERSIONS_SUPPORT_MAP_H
