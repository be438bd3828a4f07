// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Promotion, and what a cast can lose. These functions are pure, need no MLIR
// context, and may be called from any thread.

#ifndef DTYPE_C_RULES_PROMOTION_H
#define DTYPE_C_RULES_PROMOTION_H

#include "dtype-c/Rules/TypeSpec.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The numbers are part of the ABI: new lattices are appended.
typedef enum DtypeLattice {
  DtypeLatticeUnknown = -1,
  DtypeLatticeSvod,
  DtypeLatticeJax,
  DtypeLatticeNumpy,
  DtypeLatticeTorch,
  DtypeLatticeLossless,
  DtypeNumLattices
} DtypeLattice;

/// Returns the lattice's spelling as a static string, or "unknown".
DTYPE_EXPORTED const char *dtypeLatticeGetName(DtypeLattice lattice);

/// Returns the lattice that `name` spells, or `DtypeLatticeUnknown`.
DTYPE_EXPORTED DtypeLattice dtypeLatticeParse(const char *name, size_t length);

/// Returns the least upper kind of all `kinds` at once, whatever their order.
/// It is `DtypeKindUnknown` if there are none, or if the lattice refuses them.
DTYPE_EXPORTED DtypeKind dtypeLeastUpperKind(DtypeLattice lattice,
                                             const DtypeKind *kinds,
                                             size_t count);

/// Returns the least upper type, or one of `DtypeFormNone`. The first image
/// wins. Identical pointers give that pointer; otherwise a pointer counts as
/// what a load gives. A shape that all share is kept; otherwise the answer is a
/// scalar.
DTYPE_EXPORTED DtypeTypeSpec dtypeLeastUpperType(DtypeLattice lattice,
                                                 const DtypeTypeSpec *types,
                                                 size_t count);

/// Tells whether a cast is safe by the rule of thumb that goes with the `svod`
/// lattice. A safe cast may still lose values, as `i32` to `f16` does.
DTYPE_EXPORTED bool dtypeKindCastIsSafe(DtypeKind from, DtypeKind to);

/// Tells whether every value of `from`, infinity and NaN too, is one of `to`.
DTYPE_EXPORTED bool dtypeKindCastIsLossless(DtypeKind from, DtypeKind to);

/// The same for types. Shapes must be equal, or one side have a single lane.
/// False for pointers and images.
DTYPE_EXPORTED bool dtypeCastIsSafe(const DtypeTypeSpec *from,
                                    const DtypeTypeSpec *to);

/// The same for types. Shapes must be equal, or `from` have a single lane.
/// False for pointers and images.
DTYPE_EXPORTED bool dtypeCastIsLossless(const DtypeTypeSpec *from,
                                        const DtypeTypeSpec *to);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_RULES_PROMOTION_H
