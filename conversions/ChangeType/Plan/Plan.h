// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The decision, apart from the rewrite: which nodes keep the source type, and
// why. Whatever has no node changes. Making a plan leaves the IR as it was.
//
// Keeping is always possible, since it is what the program did before. So the
// plan starts from what must or should be kept, and keeps whatever that forces.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PLAN_PLAN_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PLAN_PLAN_H

#include "conversions/ChangeType/Plan/Constants.h"
#include "conversions/ChangeType/Plan/Graph.h"
#include "conversions/ChangeType/Plan/Warnings.h"
#include "conversions/Support/Diagnostics.h"

typedef enum Fate {
  FateChanged,
  FateKept,
  /// Kept, and so are the elementwise and shape ops that use it.
  FateWide
} Fate;

/// In order of precedence.
typedef enum Reason {
  ReasonBits,
  ReasonExternal,
  ReasonUnsupported,
  ReasonMarked,
  ReasonSkip,
  ReasonOnly,
  ReasonBoundary,
  // From here on the reasons are those of the option `keep`.
  ReasonReductions,
  ReasonTranscendentals,
  ReasonRange
} Reason;

/// The loads and stores of one address in one loop.
typedef struct Cell {
  Node node;
  /// In program order.
  LIST(MlirOperation) accesses;
  /// How many ops enclose the first access, up to and with the loop across
  /// which the value can be held in a register. Zero if there is no such loop.
  int depth;
  /// Why the value cannot be carried, or null.
  const char *obstacle;
  /// Something else in the loop may write there.
  bool shared;
} Cell;

/// What is done to a buffer. Only `AccessWrite` says that all of it is written.
typedef enum Access {
  AccessRead,
  AccessMayWrite,
  AccessWrite,
  AccessEscape
} Access;

/// A buffer that is converted on entry to a function that keeps its signature.
typedef struct EntryCopy {
  MlirValue argument;
  Access access;
} EntryCopy;

/// A new value for an attribute.
typedef struct Edit {
  OpAttribute attribute;
  Encoded encoded;
} Edit;

typedef struct Plan {
  Program *program;
  const DtypeChangeOptions *options;
  Graph graph;
  Encoder encoder;
  Warnings warnings;
  /// Every node that was ever kept, and those whose consequences are still due.
  LIST(Node *) kept, pending;
  /// Functions and calls at which kept code meets changed code, as a set.
  Map fences;
  /// Answers about buffers that were worked out: whether a call or a function
  /// may work on copies, and the `Access` to an argument.
  Map separate, accesses;
  LIST(Cell *) cells;
  LIST(EntryCopy) entryCopies;
  LIST(Edit) edits;
} Plan;

/// Fills in a plan whose program and options are set. Emits its warnings, or
/// the reason for a refusal.
MlirLogicalResult dtypePlanMake(Plan *plan);

static inline bool isKept(const Node *node) {
  return node && node->fate != FateChanged;
}
static inline bool isKeptValue(Plan *plan, MlirValue value) {
  return isKept(dtypeFindValue(&plan->graph, value));
}
static inline bool isKeptUse(Plan *plan, MlirOpOperand use) {
  return isKept(dtypeFindUse(&plan->graph, use));
}
static inline bool isKeptOp(Plan *plan, MlirOperation op) {
  return isKept(findOp(&plan->graph, op));
}

/// Tells whether a cast may follow the value.
bool dtypeIsCastable(Plan *plan, MlirValue value);

enum { MaxCheapOps = 8 };

/// Tells whether the value is made from constants alone, or by a cast from an
/// unchanged type. A kept use of it gets a copy of those ops instead of a cast.
bool dtypeIsCheap(Plan *plan, MlirValue value);

/// Says what became of a constant that did not fit.
Label dtypeDescribeMisfit(const Plan *plan, const Edit *edit);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PLAN_PLAN_H
