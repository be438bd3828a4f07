// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A hash map between pointers, for the `ptr` of MLIR's handles.

#ifndef DTYPE_CONVERSIONS_SUPPORT_MAP_H
#define DTYPE_CONVERSIONS_SUPPORT_MAP_H

#include "conversions/Support/Arena.h"

#include <stdint.h>

typedef struct MapEntry {
  const void *key, *value;
} MapEntry;

/// Starts out zeroed. Keys are never null.
typedef struct Map {
  MapEntry *entries;
  size_t size, capacity;
} Map;

/// Returns the entry of `key`, or the empty one where it belongs.
static inline MapEntry *findEntry(const Map *map, const void *key) {
  // Pages are scattered, by 2^64 over the golden ratio, but the keys of one
  // page stay together: a walk over the IR then meets few cache misses here.
  uint64_t address = (uintptr_t)key;
  size_t i = ((address >> 10) * 0x9e3779b97f4a7c15U >> 32) + (address >> 4);
  for (;; ++i) {
    MapEntry *entry = &map->entries[i & (map->capacity - 1)];
    if (entry->key == key || !entry->key)
      return entry;
  }
}

/// Returns the value of `key`, or null.
static inline void *dtypeMapGet(const Map *map, const void *key) {
  return map->size ? (void *)findEntry(map, key)->value : NULL;
}

void dtypeMapSet(Arena *arena, Map *map, const void *key, const void *value);

#endif // DTYPE_CONVERSIONS_SUPPORT_MAP_H
