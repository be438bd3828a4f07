// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the unknown types of a program, and ties together those that must be
// the same: across branches, regions, calls and returns.

#include "conversions/Promote/Graph.h"

#include "dtype-c/Dialect.h"

typedef struct Collector {
  Graph *graph;
  /// The ops of other dialects that have an unknown operand or result.
  LIST(MlirOperation) foreign;
  /// From the op of a function to its `Function`.
  Map functions;
  /// From an operand to the junction that it flows into.
  Map targets;
  SymbolTables tables;
} Collector;

static bool isUnknown(MlirValue value) {
  return dtypeTypeIsAUnknown(typeOf(value));
}

static Node *addNode(Graph *graph, MlirLocation loc) {
  Node *node = NEW(&graph->arena, Node, 1);
  node->loc = loc;
  PUSH(&graph->arena, graph->nodes, node);
  return node;
}

static Node *nodeOf(const Graph *graph, MlirValue value) {
  return leaderOf(dtypeMapGet(&graph->nodeOfValue, value.ptr));
}

MlirType dtypeGraphGetType(const Graph *graph, MlirValue value) {
  const Node *node = nodeOf(graph, value);
  return node ? node->type : typeOf(value);
}

static bool addValue(Graph *graph, MlirValue value, MlirOperation owner) {
  if (!isUnknown(value))
    return false;
  Node *node = addNode(graph, locOf(owner));
  if (hasPrefix(owner, "dtype."))
    node->op = owner;
  PUSH(&graph->arena, graph->values, value);
  dtypeMapSet(&graph->arena, &graph->nodeOfValue, value.ptr, node);
  return true;
}

static void addFunction(Collector *c, MlirOperation op) {
  MlirType signature = signatureOf(op);
  intptr_t inputs = mlirFunctionTypeGetNumInputs(signature);
  intptr_t count = inputs + mlirFunctionTypeGetNumResults(signature);
  Function *function = NULL;
  for (intptr_t i = 0; i < count; ++i) {
    if (!dtypeTypeIsAUnknown(parameterOf(signature, i)))
      continue;
    if (!function) {
      function = NEW(&c->graph->arena, Function, 1);
      *function = (Function){op, .nodes = NEW(&c->graph->arena, Node *, count)};
      PUSH(&c->graph->arena, c->graph->functions, function);
      dtypeMapSet(&c->graph->arena, &c->functions, op.ptr, function);
    }
    MlirBlock body = bodyOf(op, 0);
    function->nodes[i] = i < inputs && !mlirBlockIsNull(body)
                             ? nodeOf(c->graph, mlirBlockGetArgument(body, i))
                             : addNode(c->graph, locOf(op));
  }
}

static MlirWalkResult collect(MlirOperation op, void *collector) {
  Collector *c = collector;
  bool touched = false;
  for (intptr_t i = 0; i < numOperands(op); ++i)
    touched |= isUnknown(operandOf(op, i));
  for (intptr_t i = 0; i < numResults(op); ++i)
    touched |= addValue(c->graph, resultOf(op, i), op);
  for (intptr_t r = 0; r < mlirOperationGetNumRegions(op); ++r)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, r))
      for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i)
        touched |= addValue(c->graph, mlirBlockGetArgument(block, i), op);
  if (!mlirTypeIsNull(signatureOf(op)))
    addFunction(c, op);
  else if (hasPrefix(op, "dtype."))
    PUSH(&c->graph->arena, c->graph->ops, op);
  else if (touched || isA(op, "func.constant"))
    PUSH(&c->graph->arena, c->foreign, op);
  return MlirWalkResultAdvance;
}

/// Makes `node` a part of `into`. Either may be null, for a known type.
static void merge(Graph *graph, Node *node, Node *into) {
  node = leaderOf(node);
  into = leaderOf(into);
  if (!node || !into || node == into)
    return;
  for (size_t i = 0; i < node->sources.size; ++i)
    PUSH(&graph->arena, into->sources, node->sources.items[i]);
  node->leader = into;
}

/// An operand has one type, so all that it flows into must share theirs.
static void addSource(Collector *c, MlirOpOperand use, Node *junction) {
  if (!junction)
    return;
  Node *earlier = dtypeMapGet(&c->targets, use.ptr);
  if (earlier) {
    merge(c->graph, junction, earlier);
    return;
  }
  dtypeMapSet(&c->graph->arena, &c->targets, use.ptr, junction);
  junction = leaderOf(junction);
  PUSH(&c->graph->arena, junction->sources, use);
}

static void addEdge(MlirOpOperand from, MlirValue to, void *collector) {
  Collector *c = collector;
  addSource(c, from, nodeOf(c->graph, to));
}

/// Returns the function that an attribute of `op` names, or null if its
/// signature is known.
static Function *findFunction(Collector *c, MlirOperation op,
                              const char *attribute) {
  if (c->functions.size == 0)
    return NULL;
  MlirOperation function = mlirSymbolTableLookup(
      dtypeSymbolTablesGet(&c->graph->arena, &c->tables,
                           dtypeFindSymbolTable(op)),
      mlirFlatSymbolRefAttrGetValue(attrOf(op, attribute)));
  return dtypeMapGet(&c->functions, function.ptr);
}

/// The arguments are the operands from `first` on.
static void tieCall(Collector *c, MlirOperation call, const Function *callee,
                    intptr_t first) {
  intptr_t inputs = numOperands(call) - first;
  for (intptr_t i = 0; callee && i < inputs; ++i)
    addSource(c, dtypeOperationGetUse(call, first + i), callee->nodes[i]);
  for (intptr_t i = 0; callee && i < numResults(call); ++i)
    merge(c->graph, nodeOf(c->graph, resultOf(call, i)),
          callee->nodes[inputs + i]);
}

static void tieReference(Collector *c, MlirOperation constant) {
  Function *function = findFunction(c, constant, "value");
  if (!function)
    return;
  PUSH(&c->graph->arena, function->references, resultOf(constant, 0));
  FOR_EACH_USE (use, resultOf(constant, 0))
    if (isA(mlirOpOperandGetOwner(use), "func.call_indirect") &&
        mlirOpOperandGetOperandNumber(use) == 0)
      tieCall(c, mlirOpOperandGetOwner(use), function, 1);
}

static void tieReturn(Collector *c, MlirOperation op) {
  Function *function = dtypeMapGet(&c->functions, parentOf(op).ptr);
  intptr_t inputs = mlirFunctionTypeGetNumInputs(signatureOf(parentOf(op)));
  for (intptr_t i = 0; i < numOperands(op); ++i)
    addSource(c, dtypeOperationGetUse(op, i), function->nodes[inputs + i]);
}

/// A loop that is known to turn once or never reports only some of its edges,
/// but its types must agree as if it had them all.
static void tieLoop(Collector *c, MlirOperation loop) {
  MlirBlock body = bodyOf(loop, 0);
  intptr_t firstInit = numOperands(loop) - numResults(loop);
  for (intptr_t i = 0; i < numResults(loop); ++i) {
    Node *node = nodeOf(c->graph, resultOf(loop, i));
    merge(c->graph, nodeOf(c->graph, mlirBlockGetArgument(body, 1 + i)), node);
    addSource(c, dtypeOperationGetUse(loop, firstInit + i), node);
    addSource(c, dtypeOperationGetUse(mlirBlockGetTerminator(body), i), node);
  }
}

/// A parallel loop reports no edges for its reductions. Each has one type, from
/// its initial value through its combiner to its result.
static void tieReductions(Collector *c, MlirOperation loop) {
  MlirOperation reduce = mlirBlockGetTerminator(bodyOf(loop, 0));
  intptr_t firstInit = numOperands(loop) - numResults(loop);
  for (intptr_t i = 0; i < numResults(loop); ++i) {
    Node *node = nodeOf(c->graph, resultOf(loop, i));
    MlirBlock combiner = bodyOf(reduce, i);
    for (intptr_t side = 0; side < 2; ++side)
      merge(c->graph, nodeOf(c->graph, mlirBlockGetArgument(combiner, side)),
            node);
    addSource(c, dtypeOperationGetUse(loop, firstInit + i), node);
    addSource(c, dtypeOperationGetUse(reduce, i), node);
    addSource(c, dtypeOperationGetUse(mlirBlockGetTerminator(combiner), 0),
              node);
  }
}

static void tie(Collector *c, MlirOperation op) {
  if (isA(op, "func.call")) {
    tieCall(c, op, findFunction(c, op, "callee"), 0);
  } else if (isA(op, "func.constant")) {
    tieReference(c, op);
  } else if (isA(op, "scf.parallel")) {
    tieReductions(c, op);
  } else if (isA(op, "func.return")) {
    tieReturn(c, op);
  } else if (isA(op, "scf.for") || isA(op, "affine.for")) {
    tieLoop(c, op);
  } else if (isA(op, "arith.select")) {
    // Canonicalization makes this of an scf.if.
    addEdge(dtypeOperationGetUse(op, 1), resultOf(op, 0), c);
    addEdge(dtypeOperationGetUse(op, 2), resultOf(op, 0), c);
  } else {
    dtypeOperationForEachEdge(op, addEdge, c);
  }
}

static void addDependent(Graph *graph, MlirValue value, Node *dependent) {
  Node *node = nodeOf(graph, value);
  if (node)
    PUSH(&graph->arena, node->dependents, dependent);
}

/// Drops the nodes that were merged, and tells the rest who depends on them.
static void linkNodes(Graph *graph) {
  size_t kept = 0;
  for (size_t n = 0; n < graph->nodes.size; ++n) {
    Node *node = graph->nodes.items[n];
    if (node->leader)
      continue;
    graph->nodes.items[kept++] = node;
    for (size_t i = 0; i < node->sources.size; ++i)
      addDependent(graph, mlirOpOperandGetValue(node->sources.items[i]), node);
    for (intptr_t i = 0; node->op.ptr && i < numOperands(node->op); ++i)
      addDependent(graph, operandOf(node->op, i), node);
  }
  graph->nodes.size = kept;
}

void dtypeGraphBuild(Graph *graph, MlirOperation root) {
  Collector c = {.graph = graph};
  mlirOperationWalk(root, collect, &c, MlirWalkPreOrder);
  for (size_t i = 0; i < c.foreign.size; ++i)
    tie(&c, c.foreign.items[i]);
  dtypeSymbolTablesDestroy(&c.tables);
  linkNodes(graph);
}
