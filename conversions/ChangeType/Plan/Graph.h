// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The places in a program that have a type, and the links between those that
// must share it: the two ends of a branch, of a loop or of a call.
//
// Most places change, and need no record. So nodes are made when they are asked
// for, and an op is linked when one of its nodes is. The ports of an op that
// have no links share the fate of the op itself.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PLAN_GRAPH_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PLAN_GRAPH_H

#include "conversions/ChangeType/Program/Program.h"

typedef enum NodeKind {
  NodeValue,
  /// One operand. A cast can stand between it and its value.
  NodeUse,
  /// An op's attributes, and its ports without links.
  NodeOp,
  /// An op together with its operands and its one result, which no link can
  /// part. Most kept ops are such formulas, and one node for each saves most of
  /// the time.
  NodeFormula,
  /// One input or result in a function's signature.
  NodeSlot,
  /// A place in memory that a loop loads and stores. It begins a `Cell`.
  NodeCell
} NodeKind;

typedef enum Direction { FlowsIn, FlowsOut, NoFlow } Direction;

typedef struct Link {
  struct Node *node;
  struct Link *next;
  Direction direction;
} Link;

typedef struct Node {
  /// The value, the use, or the op that this is or belongs to.
  void *ptr;
  Link *links;
  /// Null for an op, and for a formula whose result does not change.
  const TypeChange *change;
  /// Scratch for one step of planning, and zero between the steps.
  uint32_t mark;
  /// A `NodeKind`, and the plan's `Fate` and `Reason`.
  uint8_t kind, fate, reason;
  /// An op's ports have been linked.
  bool linked : 1;
  /// A slot whose buffer is copied on entry, so that its argument may change.
  bool copied : 1;
} Node;

typedef struct Function {
  /// The inputs, then the results.
  Node *slots;
  intptr_t numInputs, numResults;
} Function;

typedef struct Graph {
  Program *program;
  Map nodes, functions;
} Graph;

/// The first two return null if the type mentions no source type.
Node *dtypeValueNode(Graph *graph, MlirValue value);
Node *dtypeUseNode(Graph *graph, MlirOpOperand use);
Node *dtypeOpNode(Graph *graph, MlirOperation op);

static inline Node *operandNode(Graph *graph, MlirOperation op, intptr_t i) {
  return dtypeUseNode(graph, dtypeOperationGetUse(op, i));
}
static inline Node *portNode(Graph *graph, MlirValue value, MlirOpOperand use) {
  return use.ptr ? dtypeUseNode(graph, use) : dtypeValueNode(graph, value);
}

/// These three return the node if it exists, and otherwise null.
Node *dtypeFindValue(Graph *graph, MlirValue value);
Node *dtypeFindUse(Graph *graph, MlirOpOperand use);
static inline Node *findOp(Graph *graph, MlirOperation op) {
  return dtypeMapGet(&graph->nodes, op.ptr);
}

/// Returns the value that the node stands for, or null.
static inline MlirValue valueAt(const Node *node) {
  if (node->kind == NodeFormula && node->change)
    return resultOf((MlirOperation){node->ptr}, 0);
  return (MlirValue){node->kind == NodeValue ? node->ptr : NULL};
}

/// Steps through the uses that the node stands for. `next` starts at 0.
bool dtypeNextUse(Graph *graph, const Node *node, intptr_t *next,
                  MlirOpOperand *use);

/// Returns the op to which the node belongs.
MlirOperation dtypeOpOfNode(Graph *graph, const Node *node);

/// False if no port of the op can have a link, as for most.
bool dtypeMayHaveLinks(Program *program, MlirOperation op);

/// Returns the node's links, linking its op first if need be.
Link *dtypeLinksOf(Graph *graph, Node *node);

/// Links two nodes, unless one is null. `direction` is as `from` sees it.
void dtypeLink(Graph *graph, Node *from, Node *to, Direction direction);

/// Returns the linked slots of a function.
Function *dtypeFunctionOf(Graph *graph, MlirOperation op);

/// Returns the index of the first operand that a structured op writes to.
intptr_t dtypeFirstOutput(Program *program, MlirOperation op);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PLAN_GRAPH_H
