// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Carries out a plan. Nothing here decides anything, and nothing here fails.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_REWRITE_REWRITE_H
#define DTYPE_CONVERSIONS_CHANGETYPE_REWRITE_REWRITE_H

#include "conversions/ChangeType/Plan/Plan.h"
#include "conversions/Support/Arith.h"

typedef struct Rewriter {
  Plan *plan;
  Program *program;
  Builder builder;
  /// The values and globals that were retyped, and the casts that were added.
  intptr_t changed, casts;
} Rewriter;

/// Fills in the counts of a rewriter whose plan and program are set. Afterwards
/// the plan refers to ops that may be gone.
void dtypeRewrite(Rewriter *r);

static inline void setUse(MlirOpOperand use, MlirValue value) {
  mlirOperationSetOperand(mlirOpOperandGetOwner(use),
                          mlirOpOperandGetOperandNumber(use), value);
}

/// Returns the bits of a scalar or vector as signless integers.
static inline MlirValue bitsOf(Builder *b, MlirValue x) {
  MlirType element = elementOf(typeOf(x));
  MlirType bits = intType(b, dtypeFormatOf(element).width);
  if (mlirTypeEqual(element, bits))
    return x;
  return castTo(b,
                mlirTypeIsAFloat(element) ? "arith.bitcast" : "dtype.bitcast",
                x, bits);
}

/// Builds a cast at the insertion point, as the dialect of `near` would, or
/// else that of the value's definition, or else another in the program.
MlirValue dtypeBuildCastNear(Rewriter *r, MlirValue value, MlirType type,
                             MlirOperation near);

/// Gives the use a copy of its buffer with the elements of `type`.
void dtypeCopyForUse(Rewriter *r, MlirOpOperand use, MlirType type);

/// Restores the argument to `type`, and gives its uses a converted copy.
void dtypeCopyOnEntry(Rewriter *r, EntryCopy entry, MlirType type);

/// Holds the value of a cell wide, in a value that its loop carries.
void dtypeCarryCell(Rewriter *r, const Cell *cell);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_REWRITE_REWRITE_H
