// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Re-encodes constants of every form. Each distinct one is converted once.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PLAN_CONSTANTS_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PLAN_CONSTANTS_H

#include "conversions/ChangeType/Program/Attributes.h"
#include "dtype-c/ChangeType.h"

/// The numbers of a scalar or splat constant: one, or two if it is complex. The
/// size is zero for any other attribute.
typedef struct Scalars {
  DtypeBits bits[2];
  int size;
  DtypeFormat format;
} Scalars;

Scalars dtypeScalarsOf(MlirAttribute attr);

/// Tells whether none of them would overflow or become zero.
bool dtypeScalarsFit(Scalars scalars, DtypeFormat format);

typedef struct Encoded {
  /// Null if the attribute has no counterpart in the new types.
  MlirAttribute value;
  /// The `DtypeLoss` flags that mean it did not fit, and the pair that caused
  /// them.
  unsigned misfit;
  const Pair *pair;
  size_t bytesBefore, bytesAfter;
} Encoded;

typedef struct Encoder {
  Program *program;
  DtypeConstants policy;
  Map known;
} Encoder;

/// Returns the attribute with its types and its data changed.
Encoded dtypeEncodeAttribute(Encoder *encoder, const OpAttribute *attribute);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PLAN_CONSTANTS_H
