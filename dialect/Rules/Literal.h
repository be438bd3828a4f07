// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The numbers of a `dtype.constant`, as they are written.

#ifndef DTYPE_DIALECT_RULES_LITERAL_H
#define DTYPE_DIALECT_RULES_LITERAL_H

#include "dialect/Rules/TypeSpec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum DtypeLiteralSyntax {
  DtypeLiteralInteger,
  /// An integer in hexadecimal: a bit pattern.
  DtypeLiteralBits,
  DtypeLiteralFloat
} DtypeLiteralSyntax;

typedef struct DtypeLiteral {
  DtypeLiteralSyntax syntax;
  bool negative;
  /// The magnitude is in one of these two.
  uint64_t integer;
  /// A decimal, already rounded to the kind, or an infinity or a NaN.
  double real;
  /// The decimal lay beyond the kind's range.
  bool overflows;
} DtypeLiteral;

/// Writes the pattern of each literal. `shape` has the lengths of the nested
/// lists in which they stood.
bool dtypeLiteralsEncode(const DtypeLiteral *literals, size_t count,
                         const int64_t *shape, size_t rank,
                         const DtypeTypeSpec *type, uint64_t *bits,
                         DtypeReason *why);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_DIALECT_RULES_LITERAL_H
