// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The steps of planning, and what they share.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PLAN_STEPS_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PLAN_STEPS_H

#include "conversions/ChangeType/Plan/Buffers.h"

//===- The steps, in the order in which they run --------------------------===//

/// Keeps what must be kept, and what the user asked for by name.
MlirLogicalResult dtypePlanPins(Plan *plan);

/// Keeps a reduction, a contraction or a structured op, as far as it
/// accumulates.
void dtypeKeepReduction(Plan *plan, const Site *site);

/// Keeps what a constant, a cast, an iota or a shift needs for its range.
void dtypeKeepRange(Plan *plan, const Site *site);

/// Finds the cells.
void dtypePlanCells(Plan *plan);

/// Keeps what loops accumulate, in values or in cells.
void dtypePlanAccumulations(Plan *plan);

/// Warns if a loop makes an op on whole buffers add to the same output again.
void dtypeCheckRepeatedSum(Plan *plan, const Site *site);

/// Works out the edits, and warns of or refuses constants that do not fit.
MlirLogicalResult dtypePlanEdits(Plan *plan);

//===- Keeping ------------------------------------------------------------===//

/// Keeps all that follows from the pending nodes.
void dtypePropagate(Plan *plan);

/// Does nothing for a null node.
void dtypeKeep(Plan *plan, Node *node, Fate fate, Reason reason);

/// Keeps the op and all its ports, linked or not.
void dtypeKeepWhole(Plan *plan, MlirOperation op, Fate fate, Reason reason);

/// Keeps the op wide, unless that would keep a buffer too.
void dtypeKeepWide(Plan *plan, MlirOperation op, Reason reason);

/// Keeps the user of a wide value, if it is of a kind that follows its
/// operands.
void dtypeSpread(Plan *plan, MlirOpOperand use, Reason reason);

/// Keeps the products that only `sum` uses, as a contraction would.
void dtypeKeepProducts(Plan *plan, MlirOperation sum);

//===- Questions about an op ----------------------------------------------===//

/// Tells whether the op verifies with its new types. With `wideResults`, its
/// results and accumulator stay as they are.
bool dtypeTry(Plan *plan, MlirOperation op, bool wideResults);

static inline bool narrows(Plan *plan, MlirValue value) {
  const TypeChange *change = changeOf(plan->program, value);
  return change && change->pair->narrows;
}

bool dtypeHasNarrowingOutput(Plan *plan, MlirOperation op);

/// Tells whether the option `keep` asks that a contraction accumulate wide.
bool dtypeKeepsAccumulator(Plan *plan, const Site *site);

/// Tells whether a structured op is a contraction.
bool dtypeIsContraction(MlirOperation op);

/// Tells whether a loop around `op` comes back to the same buffer or view.
bool dtypeIsRevisited(Plan *plan, MlirOperation op, MlirValue buffer);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PLAN_STEPS_H
