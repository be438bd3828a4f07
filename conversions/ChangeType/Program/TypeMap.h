// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What each type of the program becomes.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_TYPEMAP_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_TYPEMAP_H

#include "conversions/Support/Map.h"
#include "conversions/Support/Types.h"

/// One substitution of a scalar type.
typedef struct Pair {
  MlirType from, to;
  DtypeFormat fromFormat, toFormat;
  /// The target cannot hold every value of the source.
  bool narrows;
} Pair;

/// The fate of a type that mentions a source type.
typedef struct TypeChange {
  MlirType from;
  /// Null if there is no such type, as for an image of `bf16`.
  MlirType to;
  /// The first pair that applies within the type.
  const Pair *pair;
  /// A value can be cast between the two types. One that cannot, such as a
  /// buffer, must have the type that its uses expect.
  bool castable;
} TypeChange;

typedef struct TypeMap {
  Arena *arena;
  const Pair *pairs;
  intptr_t numPairs;
  Map known;
  LIST(TypeChange *) changes;
} TypeMap;

/// Works out the fate of a type that is met for the first time.
const TypeChange *dtypeTypeMapAdd(TypeMap *map, MlirType type);

/// Returns null if `type` mentions no source type.
static inline const TypeChange *changeOfType(TypeMap *map, MlirType type) {
  const TypeChange *change = dtypeMapGet(&map->known, type.ptr);
  change = change ? change : dtypeTypeMapAdd(map, type);
  return change->pair ? change : NULL;
}

/// Returns the first pair whose source type occurs as a word in printed IR.
const Pair *dtypeTypeMapFindInText(TypeMap *map, MlirStringRef text);

/// Tells whether values of the type refer to memory.
bool dtypeIsBuffer(MlirType type);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_TYPEMAP_H
