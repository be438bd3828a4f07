// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the ops ask of a lattice, beyond the public queries.

#ifndef DTYPE_DIALECT_RULES_LATTICE_H
#define DTYPE_DIALECT_RULES_LATTICE_H

#include "dtype-c/Rules/Promotion.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A set of kinds, one bit for each.
typedef uint32_t DtypeKindSet;

static inline DtypeKindSet dtypeKindBit(DtypeKind kind) {
  return (DtypeKindSet)1 << kind;
}

/// Returns the least upper kind of a set, or `DtypeKindUnknown`.
DtypeKind dtypeLatticeJoin(DtypeLattice lattice, DtypeKindSet kinds);

/// The same for an op such as `sqrt`, whose answer must be a float.
DtypeKind dtypeLatticeJoinAsFloat(DtypeLattice lattice, DtypeKindSet kinds);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_DIALECT_RULES_LATTICE_H
