// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Infers the unknown types to a fixed point.
//
// An op waits until all its operands have a type. A junction does not, or no
// loop would ever start: it joins the sources that it has so far. Each time it
// joins them all anew, since folding them in pairs would give other answers.

#include "conversions/Promote/Graph.h"

#include "capi/Glue/Dialect.h"

#include "dtype-c/Dialect.h"

/// A type rises through fewer kinds and sizes than this, unless it oscillates.
enum { MaxChanges = 64 };

bool dtypeGraphDescribe(Graph *graph, MlirOperation op, DtypeOp *rule) {
  if (graph->numSpecs < numOperands(op)) {
    graph->numSpecs = numOperands(op);
    graph->specs = NEW(&graph->arena, DtypeTypeSpec, graph->numSpecs);
  }
  *rule = dtypeOperationDescribe(op, graph->specs);
  for (intptr_t i = 0; i < numOperands(op); ++i) {
    if (rule->operands[i].form != DtypeFormUnknown)
      continue;
    MlirType type = dtypeGraphGetType(graph, operandOf(op, i));
    if (mlirTypeIsNull(type))
      return false;
    rule->operands[i] = dtypeTypeGetSpec(type);
  }
  return true;
}

static MlirType inferOp(Graph *graph, MlirOperation op) {
  DtypeOp rule;
  DtypePlan plan;
  if (!dtypeGraphDescribe(graph, op, &rule) || !dtypeOpVerify(&rule, NULL) ||
      !dtypeOpPlan(&rule, graph->options.lattice, &plan))
    return (MlirType){NULL};
  // A spec does not tell `si8` from `i8`.
  if (rule.code == DtypeOpCast)
    return dtypeGraphGetType(graph, operandOf(op, 0));
  return dtypeTypeGetUnchecked(mlirOperationGetContext(op), &plan.result);
}

/// Only one source arrives at a time, so tensors do not broadcast here: a size
/// on which they differ becomes dynamic.
static bool meet(DtypeTypeSpec *shape, const DtypeTypeSpec *other,
                 DtypeReason *why) {
  if (shape->form != DtypeFormTensor || other->form != DtypeFormTensor ||
      shape->rank != other->rank)
    return dtypeSpecBroadcast(shape, other, why);
  for (int d = 0; d < shape->rank; ++d)
    if (shape->shape[d] != other->shape[d])
      shape->shape[d] = DTYPE_DYNAMIC;
  return true;
}

MlirType dtypeGraphJoin(const Graph *graph, const Node *junction,
                        DtypeReason *why) {
  MlirType first = {NULL};
  DtypeTypeSpec joined = {0};
  DtypeKindSet kinds = 0;
  bool same = true;
  for (size_t i = 0; i < junction->sources.size; ++i) {
    MlirType type = dtypeGraphGetType(
        graph, mlirOpOperandGetValue(junction->sources.items[i]));
    if (mlirTypeIsNull(type) || mlirTypeEqual(type, first))
      continue;
    DtypeTypeSpec spec = dtypeTypeGetSpec(type);
    spec = dtypeSpecLoaded(&spec);
    kinds |= dtypeKindBit(spec.kind);
    same = mlirTypeIsNull(first);
    if (same) {
      first = type;
      joined = spec;
    } else if (!meet(&joined, &spec, why)) {
      return (MlirType){NULL};
    }
  }
  if (same)
    return first;
  DtypeKind kind = joined.form == DtypeFormImage
                       ? joined.kind
                       : dtypeLatticeJoin(graph->options.lattice, kinds);
  if (kind == DtypeKindUnknown)
    return (MlirType){NULL};
  joined = dtypeSpecWithKind(&joined, kind);
  return dtypeTypeGetUnchecked(mlirTypeGetContext(first), &joined);
}

typedef struct Queue {
  LIST(Node *) nodes;
  size_t next;
} Queue;

static void enqueue(Graph *graph, Queue *queues, Node *node) {
  if (node->queued)
    return;
  node->queued = true;
  PUSH(&graph->arena, queues[mlirOperationIsNull(node->op)].nodes, node);
}

/// Ops come first, so that a junction sees as many of its sources as it can.
static Node *dequeue(Queue *queues) {
  for (int q = 0; q < 2; ++q)
    if (queues[q].next < queues[q].nodes.size)
      return queues[q].nodes.items[queues[q].next++];
  return NULL;
}

void dtypeGraphSolve(Graph *graph) {
  Queue queues[2] = {0};
  for (size_t i = 0; i < graph->nodes.size; ++i)
    enqueue(graph, queues, graph->nodes.items[i]);
  for (Node *node; (node = dequeue(queues));) {
    node->queued = false;
    MlirType type = mlirOperationIsNull(node->op)
                        ? dtypeGraphJoin(graph, node, NULL)
                        : inferOp(graph, node->op);
    // A refusal may be lifted by a later source. If not, the check reports it.
    if (mlirTypeIsNull(type) || mlirTypeEqual(type, node->type))
      continue;
    node->type = ++node->changes < MaxChanges ? type : (MlirType){NULL};
    for (size_t i = 0; node->type.ptr && i < node->dependents.size; ++i)
      enqueue(graph, queues, node->dependents.items[i]);
  }
}
