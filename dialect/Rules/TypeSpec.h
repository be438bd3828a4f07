// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which types exist, and how their shapes combine.

#ifndef DTYPE_DIALECT_RULES_TYPESPEC_H
#define DTYPE_DIALECT_RULES_TYPESPEC_H

#include "dtype-c/Rules/TypeSpec.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { DtypeTexelLanes = 4 };

/// Why a rule said no. Rules accept null for it.
typedef struct DtypeReason {
  char text[256];
} DtypeReason;

/// Writes the reason and returns false.
bool dtypeRefuse(DtypeReason *why, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/// Returns the spelling of an address space, or null.
const char *dtypeAddressSpaceGetName(DtypeAddressSpace space);

/// Returns the kind of a builtin integer, or `DtypeKindUnknown`.
DtypeKind dtypeKindOfInteger(unsigned width, bool isUnsigned);

bool dtypeKindFromText(const char *text, size_t length, DtypeKind *kind,
                       DtypeReason *why);
bool dtypeAddressSpaceFromText(const char *text, size_t length,
                               DtypeAddressSpace *space, DtypeReason *why);

/// Tells whether the type exists and is within the limits.
bool dtypeSpecVerify(const DtypeTypeSpec *type, DtypeReason *why);

/// True for scalars, vectors, matrices and tensors.
bool dtypeSpecIsValue(const DtypeTypeSpec *type);

bool dtypeSpecIsStatic(const DtypeTypeSpec *type);
bool dtypeSpecSameShape(const DtypeTypeSpec *a, const DtypeTypeSpec *b);

/// Tells whether two types differ in nothing but their spelling, as a matrix
/// and a builtin vector of its shape do.
bool dtypeSpecEquivalent(const DtypeTypeSpec *a, const DtypeTypeSpec *b);

/// Returns the number of elements of a static shape, at most `INT64_MAX`.
int64_t dtypeSpecCount(const DtypeTypeSpec *type);

/// Returns one element of `type`, spelled as `type` is.
DtypeTypeSpec dtypeSpecScalar(const DtypeTypeSpec *type);

/// Returns `type` with another kind. A matrix of integers is a builtin vector.
DtypeTypeSpec dtypeSpecWithKind(const DtypeTypeSpec *type, DtypeKind kind);

/// Returns what a load from a pointer gives, and any other type as it is.
DtypeTypeSpec dtypeSpecLoaded(const DtypeTypeSpec *type);

/// Returns `!dtype.vector<4xf32>`, in which images are read and written.
DtypeTypeSpec dtypeSpecTexel(void);

/// Returns the builtin type that stands for `type` after lowering, with the
/// sign still in its kind.
DtypeTypeSpec dtypeSpecLowered(const DtypeTypeSpec *type);

/// Grows `*shape` so that `other` broadcasts to it. Its kind is kept, unless
/// `other` is the first image.
bool dtypeSpecBroadcast(DtypeTypeSpec *shape, const DtypeTypeSpec *other,
                        DtypeReason *why);

/// Tells whether a cast only renames a buffer, and converts nothing.
bool dtypeSpecCastIsView(const DtypeTypeSpec *from, const DtypeTypeSpec *to);

/// Tells whether `dtype.cast` can turn the one type into the other.
bool dtypeSpecCanCast(const DtypeTypeSpec *from, const DtypeTypeSpec *to,
                      DtypeReason *why);

/// Returns a phrase for messages, such as "a 3x4 matrix".
DtypeReason dtypeSpecPhrase(const DtypeTypeSpec *type);

/// Tells whether two sizes may be equal at run time.
static inline bool dtypeSizesAgree(int64_t a, int64_t b) {
  return a == b || a == DTYPE_DYNAMIC || b == DTYPE_DYNAMIC;
}

#ifdef __cplusplus
}
#endif

#endif // DTYPE_DIALECT_RULES_TYPESPEC_H
