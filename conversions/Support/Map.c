// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Open addressing with linear probing, at most half full.

#include "conversions/Support/Map.h"

static void grow(Arena *arena, Map *map) {
  Map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : 16;
  map->entries = NEW(arena, MapEntry, map->capacity);
  for (size_t i = 0; i < old.capacity; ++i)
    if (old.entries[i].key)
      *findEntry(map, old.entries[i].key) = old.entries[i];
}

void dtypeMapSet(Arena *arena, Map *map, const void *key, const void *value) {
  if (2 * map->size >= map->capacity)
    grow(arena, map);
  MapEntry *entry = findEntry(map, key);
  map->size += !entry->key;
  *entry = (MapEntry){key, value};
}
