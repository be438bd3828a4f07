// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Open addressing with linear probing, at most half full.

#include "conversions/Support/Map.h"

#include <stdint.h>

typedef struct MapEntry {
  const void *key, *value;
} MapEntry;

/// Returns the entry of `key`, or the empty one where it belongs.
static MapEntry *find(const Map *map, const void *key) {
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

void *dtypeMapGet(const Map *map, const void *key) {
  return map->size ? (void *)find(map, key)->value : NULL;
}

static void grow(Arena *arena, Map *map) {
  Map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : 16;
  map->entries = NEW(arena, MapEntry, map->capacity);
  for (size_t i = 0; i < old.capacity; ++i)
    if (old.entries[i].key)
      *find(map, old.entries[i].key) = old.entries[i];
}

void dtypeMapSet(Arena *arena, Map *map, const void *key, const void *value) {
  if (2 * map->size >= map->capacity)
    grow(arena, map);
  MapEntry *entry = find(map, key);
  map->size += !entry->key;
  *entry = (MapEntry){key, value};
}
