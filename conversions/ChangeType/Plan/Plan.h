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

//===- The steps of planning, and what they share -------------------------===//

/// Keeps what must be kept, and what the user asked for by name.
MlirLogicalResult dtypePlanPins(Plan *plan);

/// Keeps a reduction, a contraction or a structured op, as far as it
/// accumulates.
void dtypeKeepReduction(Plan *plan, const Site *site);

/// Keeps what a constant, a cast, an iota or a shift needs for its range.
void dtypeKeepRange(Plan *plan, const Site *site);

/// Finds the cells.
void dtypePlanCells(Plan *plan);

/// Tells whether a loop around `op` comes back to the same buffer or view.
bool dtypeIsRevisited(Plan *plan, MlirOperation op, MlirValue buffer);

/// Warns if a loop makes an op on whole buffers add to the same output again.
void dtypeCheckRepeatedSum(Plan *plan, const Site *site);

/// Keeps what loops accumulate, in values or in cells.
void dtypePlanAccumulations(Plan *plan);

/// Works out the edits, and warns of or refuses constants that do not fit.
MlirLogicalResult dtypePlanEdits(Plan *plan);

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

/// Returns the buffer of which `buffer` is a view.
MlirValue dtypeRootOf(Program *program, MlirValue buffer);

bool dtypeMayAlias(Program *program, MlirValue a, MlirValue b);

/// Tells whether the buffer is a single local number, which is not storage.
bool dtypeIsVariable(Plan *plan, MlirValue buffer);

/// Tells whether a buffer of this type can be converted into a new one.
bool dtypeIsCopyable(Program *program, MlirType type);

/// Tells whether the use may be given a converted copy of its buffer.
bool dtypeMayCopy(Plan *plan, MlirOpOperand use);

/// Returns the ranked buffer behind a cast to an unranked one, or `buffer`.
MlirValue dtypeRankedSourceOf(MlirValue buffer);

/// False if a call in the program gives the function one buffer twice. `depth`
/// counts the callers that were followed, from 0.
bool dtypeGetsSeparateBuffers(Plan *plan, MlirOperation function, int depth);

Access dtypeAccessTo(Plan *plan, MlirValue buffer);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PLAN_PLAN_H
