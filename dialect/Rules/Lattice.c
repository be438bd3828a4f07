// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The five lattices. Each says, for one kind, which kinds lie at or above it.
// The join of any number of kinds is then the first that lies above them all,
// which makes it independent of their order.

#include "dialect/Rules/Lattice.h"

#include "dialect/Rules/Format.h"
#include "dialect/Rules/TypeSpec.h"

#include <string.h>

#define K(name) ((DtypeKindSet)1 << DtypeKind##name)

/// JAX's weak float: it lies below every float, and shows as `f64`.
enum { DtypeKindWeak = DtypeNumKinds, NumNodes };

/// The nodes directly above each node.
typedef DtypeKindSet Edges[NumNodes];

#define INTEGER_EDGES                                                          \
  [DtypeKindBool] = K(I8) | K(U8), [DtypeKindI8] = K(I16),                     \
  [DtypeKindU8] = K(I16) | K(U16), [DtypeKindI16] = K(I32),                    \
  [DtypeKindU16] = K(I32) | K(U32), [DtypeKindI32] = K(I64),                   \
  [DtypeKindU32] = K(I64) | K(U64)
#define FLOAT_EDGES                                                            \
  [DtypeKindF16] = K(F32), [DtypeKindBF16] = K(F32), [DtypeKindF32] = K(F64)

static const Edges svod = {
    INTEGER_EDGES,
    [DtypeKindI64] = K(F8E4M3FN) | K(F8E5M2),
    [DtypeKindU64] = K(F8E4M3FN) | K(F8E5M2),
    [DtypeKindF8E4M3FN] = K(F16) | K(BF16),
    [DtypeKindF8E5M2] = K(F16) | K(BF16),
    FLOAT_EDGES,
};

static const Edges jax = {
    INTEGER_EDGES,
    [DtypeKindI64] = K(Weak),
    [DtypeKindU64] = K(Weak),
    [DtypeKindWeak] = K(F8E4M3FN) | K(F8E5M2) | K(F16) | K(BF16),
    FLOAT_EDGES,
};

static const Edges numpy = {
    [DtypeKindBool] = K(I8) | K(U8),
    [DtypeKindI8] = K(I16) | K(F16),
    [DtypeKindU8] = K(I16) | K(U16) | K(F16),
    [DtypeKindI16] = K(I32) | K(F32),
    [DtypeKindU16] = K(I32) | K(U32) | K(F32),
    [DtypeKindI32] = K(I64),
    [DtypeKindU32] = K(I64) | K(U64),
    [DtypeKindI64] = K(F64),
    [DtypeKindU64] = K(F64),
    [DtypeKindF16] = K(F32),
    [DtypeKindF32] = K(F64),
};

static const Edges torch = {
    [DtypeKindBool] = K(I8) | K(U8),
    [DtypeKindI8] = K(I16),
    [DtypeKindU8] = K(I16),
    [DtypeKindI16] = K(I32),
    [DtypeKindI32] = K(I64),
    [DtypeKindI64] = K(F16) | K(BF16),
    [DtypeKindU16] = K(F16) | K(BF16),
    [DtypeKindU32] = K(F16) | K(BF16),
    [DtypeKindU64] = K(F16) | K(BF16),
    FLOAT_EDGES,
};

static const DtypeKindSet floats =
    K(F8E4M3FN) | K(F8E5M2) | K(F16) | K(BF16) | K(F32) | K(F64);

static const struct {
  const char *name;
  /// Null if a kind lies below those that hold all of its values.
  const DtypeKindSet *edges;
  /// Whether integers alone are refused rather than joined in a float.
  bool keepsIntegers;
} lattices[DtypeNumLattices] = {
    [DtypeLatticeSvod] = {"svod", svod, false},
    [DtypeLatticeJax] = {"jax", jax, false},
    [DtypeLatticeNumpy] = {"numpy", numpy, false},
    [DtypeLatticeTorch] = {"torch", torch, true},
    [DtypeLatticeLossless] = {"lossless", NULL, false},
};

static bool isLattice(DtypeLattice lattice) {
  return lattice >= 0 && lattice < DtypeNumLattices;
}

const char *dtypeLatticeGetName(DtypeLattice lattice) {
  return isLattice(lattice) ? lattices[lattice].name : "unknown";
}

DtypeLattice dtypeLatticeParse(const char *name, size_t length) {
  for (DtypeLattice lattice = 0; lattice < DtypeNumLattices; ++lattice)
    if (strlen(lattices[lattice].name) == length &&
        memcmp(lattices[lattice].name, name, length) == 0)
      return lattice;
  return DtypeLatticeUnknown;
}

static int firstOf(DtypeKindSet set) { return __builtin_ctz(set); }

static DtypeKindSet reachable(const DtypeKindSet *edges, DtypeKind kind) {
  DtypeKindSet seen = 0, open = dtypeKindBit(kind);
  while (open) {
    int node = firstOf(open);
    seen |= dtypeKindBit(node);
    open = (open | edges[node]) & ~seen;
  }
  return seen;
}

static DtypeKindSet holders(DtypeKind kind) {
  DtypeKindSet set = 0;
  for (DtypeKind other = 0; other <= DtypeKindF64; ++other)
    if (kind <= DtypeKindF64 && dtypeKindCastIsLossless(kind, other))
      set |= dtypeKindBit(other);
  return set;
}

/// The smallest in bytes; of those, the first in the table of kinds.
static DtypeKind smallestOf(DtypeKindSet set) {
  DtypeKind best = firstOf(set);
  for (; set; set &= set - 1)
    if (dtypeKindGetSize(firstOf(set)) < dtypeKindGetSize(best))
      best = firstOf(set);
  return best;
}

DtypeKind dtypeLatticeJoin(DtypeLattice lattice, DtypeKindSet kinds) {
  if (!isLattice(lattice) || !kinds)
    return DtypeKindUnknown;
  if (!(kinds & (kinds - 1)))
    return firstOf(kinds);
  const DtypeKindSet *edges = lattices[lattice].edges;
  DtypeKindSet above = ~(DtypeKindSet)0;
  for (DtypeKindSet rest = kinds; rest; rest &= rest - 1)
    above &= edges ? reachable(edges, firstOf(rest)) : holders(firstOf(rest));
  if (lattices[lattice].keepsIntegers && !(kinds & floats))
    above &= ~floats;
  if (!above)
    return DtypeKindUnknown;
  if (!edges)
    return smallestOf(above);
  bool weak = (above & K(Weak)) && (floats & dtypeKindBit(firstOf(above)));
  return weak ? DtypeKindF64 : firstOf(above);
}

DtypeKind dtypeLatticeJoinAsFloat(DtypeLattice lattice, DtypeKindSet kinds) {
  DtypeKind joined = dtypeLatticeJoin(lattice, kinds);
  if (joined == DtypeKindUnknown || (kinds & floats))
    return joined;
  switch (lattice) {
  case DtypeLatticeJax:
    return dtypeKindGetSize(joined) == 8 ? DtypeKindF64 : DtypeKindF32;
  case DtypeLatticeNumpy:
  case DtypeLatticeLossless:
    return dtypeLatticeJoin(lattice,
                            (kinds == K(Index) ? K(I64) : kinds) | K(F16));
  default:
    return DtypeKindF32;
  }
}

static bool isKind(DtypeKind kind) { return dtypeKindGetSize(kind) >= 0; }

DtypeKind dtypeLeastUpperKind(DtypeLattice lattice, const DtypeKind *kinds,
                              size_t count) {
  DtypeKindSet set = 0;
  for (size_t i = 0; i < count; ++i) {
    if (!isKind(kinds[i]))
      return DtypeKindUnknown;
    set |= dtypeKindBit(kinds[i]);
  }
  return dtypeLatticeJoin(lattice, set);
}

DtypeTypeSpec dtypeLeastUpperType(DtypeLattice lattice,
                                  const DtypeTypeSpec *types, size_t count) {
  DtypeTypeSpec none = {DtypeFormNone, .kind = DtypeKindUnknown};
  if (count == 0 || !isLattice(lattice))
    return none;
  for (size_t i = 0; i < count; ++i)
    if (types[i].form == DtypeFormUnknown || !dtypeSpecVerify(&types[i], NULL))
      return none;
  DtypeTypeSpec result = dtypeSpecLoaded(&types[0]);
  DtypeKindSet kinds = 0;
  bool identical = true, shared = true, builtin = true;
  for (size_t i = 0; i < count; ++i) {
    if (types[i].form == DtypeFormImage)
      return types[i];
    DtypeTypeSpec value = dtypeSpecLoaded(&types[i]);
    kinds |= dtypeKindBit(value.kind);
    identical &= dtypeSpecEquivalent(&types[0], &types[i]);
    builtin &= value.builtin;
    shared = shared && dtypeSpecSameShape(&result, &value) &&
             dtypeSpecBroadcast(&result, &value, NULL);
  }
  if (identical && types[0].form == DtypeFormPointer)
    return types[0];
  DtypeKind kind = dtypeLatticeJoin(lattice, kinds);
  if (kind == DtypeKindUnknown)
    return none;
  return shared ? dtypeSpecWithKind(&result, kind)
                : (DtypeTypeSpec){DtypeFormScalar, kind, .builtin = builtin};
}

//===----------------------------------------------------------------------===//
// Two questions about a cast
//===----------------------------------------------------------------------===//

bool dtypeKindCastIsSafe(DtypeKind from, DtypeKind to) {
  if (!isKind(from) || !isKind(to))
    return false;
  if (from == to || from == DtypeKindBool)
    return true;
  int fromSize = dtypeKindGetSize(from), toSize = dtypeKindGetSize(to);
  bool integer = dtypeKindIsSigned(from) || dtypeKindIsUnsigned(from);
  if (to == DtypeKindIndex)
    return integer;
  if (dtypeKindIsFloat(to))
    return integer ? fromSize <= 4
                   : dtypeKindIsFloat(from) && fromSize < toSize;
  if (dtypeKindIsUnsigned(from))
    return fromSize < toSize;
  return dtypeKindIsSigned(from) && dtypeKindIsSigned(to) && fromSize <= toSize;
}

bool dtypeKindCastIsLossless(DtypeKind from, DtypeKind to) {
  if (from == to)
    return isKind(from);
  return dtypeFormatHolds(dtypeKindGetFormat(to), dtypeKindGetFormat(from));
}

static bool areValues(const DtypeTypeSpec *a, const DtypeTypeSpec *b) {
  return dtypeSpecIsValue(a) && dtypeSpecVerify(a, NULL) &&
         dtypeSpecIsValue(b) && dtypeSpecVerify(b, NULL);
}

static bool hasOneLane(const DtypeTypeSpec *type) {
  return dtypeSpecIsStatic(type) && dtypeSpecCount(type) == 1;
}

bool dtypeCastIsSafe(const DtypeTypeSpec *from, const DtypeTypeSpec *to) {
  return areValues(from, to) && dtypeKindCastIsSafe(from->kind, to->kind) &&
         (dtypeSpecSameShape(from, to) || hasOneLane(from) || hasOneLane(to));
}

bool dtypeCastIsLossless(const DtypeTypeSpec *from, const DtypeTypeSpec *to) {
  return areValues(from, to) && dtypeKindCastIsLossless(from->kind, to->kind) &&
         (dtypeSpecSameShape(from, to) || hasOneLane(from));
}
