// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Promotion as a function, for the passes that need nothing left implicit.

#ifndef DTYPE_CONVERSIONS_PROMOTE_PROMOTE_H
#define DTYPE_CONVERSIONS_PROMOTE_PROMOTE_H

#include "dtype-c/Rules/Promotion.h"

#include "mlir-c/IR.h"

typedef struct PromoteOptions {
  DtypeLattice lattice;
  /// Refuses an implicit cast that can lose a value.
  bool strict;
} PromoteOptions;

MlirLogicalResult dtypePromote(MlirOperation root, PromoteOptions options);

#endif // DTYPE_CONVERSIONS_PROMOTE_PROMOTE_H
