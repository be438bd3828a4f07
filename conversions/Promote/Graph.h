// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The unknown types of a program, and what each depends on.

#ifndef DTYPE_CONVERSIONS_PROMOTE_GRAPH_H
#define DTYPE_CONVERSIONS_PROMOTE_GRAPH_H

#include "conversions/Promote/Promote.h"
#include "conversions/Support/Symbols.h"
#include "dialect/Rules/Ops.h"

/// One unknown type. It is that of the result of an op of the dialect, or of a
/// junction: values that control flow or calls tie together.
typedef struct Node {
  /// Null until it is inferred.
  MlirType type;
  /// The op whose result this is. Null for a junction.
  MlirOperation op;
  MlirLocation loc;
  /// The operands that flow into a junction.
  LIST(MlirOpOperand) sources;
  LIST(struct Node *) dependents;
  /// The node that this one was merged into, if any.
  struct Node *leader;
  int changes;
  bool queued;
} Node;

/// A function with an unknown type in its signature.
typedef struct Function {
  MlirOperation op;
  /// For each argument and then each result: its node, or null if it is known.
  Node **nodes;
  /// The results of the `func.constant` ops that name it.
  LIST(MlirValue) references;
} Function;

typedef struct Graph {
  PromoteOptions options;
  Arena arena;
  /// In the order of the program.
  LIST(MlirOperation) ops;
  LIST(MlirValue) values;
  LIST(Node *) nodes;
  LIST(Function *) functions;
  /// From each of `values`.
  Map nodeOfValue;
  /// Room for the operands of the op that was last described.
  DtypeTypeSpec *specs;
  intptr_t numSpecs;
} Graph;

/// Lists the ops of the dialect and the unknown values, and ties the latter.
void dtypeGraphBuild(Graph *graph, MlirOperation root);

/// Infers all that can be inferred, without a word.
void dtypeGraphSolve(Graph *graph);

/// Returns the declared or the inferred type, or null.
MlirType dtypeGraphGetType(const Graph *graph, MlirValue value);

/// Describes an op with the inferred types of its operands, until the next
/// call. False if one is missing.
bool dtypeGraphDescribe(Graph *graph, MlirOperation op, DtypeOp *rule);

/// Joins those sources of a junction that have a type, or returns null. `why`
/// is set only if their shapes are at fault.
MlirType dtypeGraphJoin(const Graph *graph, const Node *junction,
                        DtypeReason *why);

/// Reports whatever keeps the program from being rewritten, and warns.
MlirLogicalResult dtypeGraphCheck(Graph *graph);

static inline Node *leaderOf(Node *node) {
  for (; node && node->leader; node = node->leader)
    if (node->leader->leader)
      node->leader = node->leader->leader;
  return node;
}

#endif // DTYPE_CONVERSIONS_PROMOTE_GRAPH_H
