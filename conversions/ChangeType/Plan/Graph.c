// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Links an op's ports by its interfaces, or by the positions that its role
// implies.

#include "conversions/ChangeType/Plan/Graph.h"

static bool isFormula(Graph *graph, MlirOperation op) {
  return op.ptr && infoOf(graph->program, op)->isFormula &&
         numResults(op) == 1 && mlirOperationGetNumRegions(op) == 0;
}

static Node *addNode(Graph *graph, const void *key, NodeKind kind,
                     const TypeChange *change) {
  Node *node = NEW(graph->program->arena, Node, 1);
  *node = (Node){.ptr = (void *)key, .change = change, .kind = kind};
  dtypeMapSet(graph->program->arena, &graph->nodes, key, node);
  return node;
}

Node *dtypeOpNode(Graph *graph, MlirOperation op) {
  Node *node = findOp(graph, op);
  if (node)
    return node;
  if (isFormula(graph, op))
    return addNode(graph, op.ptr, NodeFormula,
                   changeOf(graph->program, resultOf(op, 0)));
  return addNode(graph, op.ptr, NodeOp, NULL);
}

/// `key` is a port of `op` that has the type of `value`.
static Node *nodeAt(Graph *graph, MlirOperation op, const void *key,
                    NodeKind kind, MlirValue value) {
  const TypeChange *change = changeOf(graph->program, value);
  if (!change)
    return NULL;
  if (isFormula(graph, op))
    return dtypeOpNode(graph, op);
  Node *node = dtypeMapGet(&graph->nodes, key);
  return node ? node : addNode(graph, key, kind, change);
}

Node *dtypeValueNode(Graph *graph, MlirValue value) {
  return nodeAt(graph, definingOp(value), value.ptr, NodeValue, value);
}

Node *dtypeUseNode(Graph *graph, MlirOpOperand use) {
  return nodeAt(graph, mlirOpOperandGetOwner(use), use.ptr, NodeUse,
                mlirOpOperandGetValue(use));
}

Node *dtypeFindValue(Graph *graph, MlirValue value) {
  MlirOperation op = definingOp(value);
  return dtypeMapGet(&graph->nodes, isFormula(graph, op) ? op.ptr : value.ptr);
}

Node *dtypeFindUse(Graph *graph, MlirOpOperand use) {
  MlirOperation op = mlirOpOperandGetOwner(use);
  return dtypeMapGet(&graph->nodes, isFormula(graph, op) ? op.ptr : use.ptr);
}

bool dtypeNextUse(Graph *graph, const Node *node, intptr_t *next,
                  MlirOpOperand *use) {
  if (node->kind == NodeUse) {
    use->ptr = node->ptr;
    return (*next)++ == 0;
  }
  MlirOperation op = {node->ptr};
  while (node->kind == NodeFormula && *next < numOperands(op)) {
    *use = dtypeOperationGetUse(op, (*next)++);
    if (changeOf(graph->program, mlirOpOperandGetValue(*use)))
      return true;
  }
  return false;
}

MlirOperation dtypeOpOfNode(Graph *graph, const Node *node) {
  if (node->kind == NodeValue)
    return dtypeOwnerOf(graph->program, valueAt(node));
  if (node->kind == NodeUse)
    return dtypeUnitOf(graph->program,
                       mlirOpOperandGetOwner((MlirOpOperand){node->ptr}));
  return (MlirOperation){node->ptr};
}

static void addLink(Link *link, Node *from, Node *to, Direction direction) {
  *link = (Link){to, from->links, direction};
  from->links = link;
}

void dtypeLink(Graph *graph, Node *from, Node *to, Direction direction) {
  static const Direction reverse[] = {FlowsOut, FlowsIn, NoFlow};
  if (!from || !to)
    return;
  Link *links = NEW(graph->program->arena, Link, 2);
  addLink(&links[0], from, to, direction);
  addLink(&links[1], to, from, reverse[direction]);
}

static void linkEdge(MlirOpOperand from, MlirValue to, void *graph) {
  dtypeLink(graph, dtypeUseNode(graph, from), dtypeValueNode(graph, to),
            FlowsOut);
}

static void linkToResults(Graph *graph, MlirOperation from, MlirOperation op) {
  if (mlirOperationIsNull(from) || numOperands(from) != numResults(op))
    return;
  for (intptr_t i = 0; i < numResults(op); ++i)
    linkEdge(dtypeOperationGetUse(from, i), resultOf(op, i), graph);
}

static void linkToArguments(Graph *graph, MlirOperation from, MlirBlock block) {
  intptr_t count = mlirBlockGetNumArguments(block);
  for (intptr_t i = 0; i < count && i < numOperands(from); ++i)
    linkEdge(dtypeOperationGetUse(from, i), mlirBlockGetArgument(block, i),
             graph);
}

static void linkChoice(Graph *graph, MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i))
      linkToResults(graph, dtypeYieldOf(graph->program, block), op);
}

/// Links what `from` passes to a loop with all the places where it may arrive.
static void linkIntoLoop(Graph *graph, MlirOperation from, MlirOperation loop) {
  if (mlirOperationIsNull(from))
    return;
  linkToResults(graph, from, loop);
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(loop); ++i)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(loop, i))
      linkToArguments(graph, from, block);
}

static void linkLoop(Graph *graph, MlirOperation op) {
  linkIntoLoop(graph, op, op);
  intptr_t last = mlirOperationGetNumRegions(op) - 1;
  FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, last))
    linkIntoLoop(graph, dtypeYieldOf(graph->program, block), op);
}

intptr_t dtypeFirstOutput(Program *program, MlirOperation op) {
  return numOperands(op) - numOperands(dtypeYieldOf(program, bodyOf(op, 0)));
}

static void linkStructured(Graph *graph, MlirOperation op) {
  MlirOperation yield = dtypeYieldOf(graph->program, bodyOf(op, 0));
  intptr_t first = dtypeFirstOutput(graph->program, op);
  linkToArguments(graph, op, bodyOf(op, 0));
  linkToResults(graph, yield, op);
  for (intptr_t i = 0; i < numOperands(yield); ++i)
    dtypeLink(graph, operandNode(graph, yield, i),
              operandNode(graph, op, first + i), NoFlow);
}

static void linkCall(Graph *graph, MlirOperation call, Function *callee) {
  for (intptr_t i = 0; i < callee->numInputs; ++i)
    dtypeLink(graph, operandNode(graph, call, i), &callee->slots[i], FlowsOut);
  for (intptr_t i = 0; i < callee->numResults; ++i)
    dtypeLink(graph, dtypeValueNode(graph, resultOf(call, i)),
              &callee->slots[callee->numInputs + i], FlowsIn);
}

/// Returns false if a return does not match the signature by position.
static bool linkBody(Graph *graph, MlirOperation op, Function *function) {
  bool matches = true;
  for (intptr_t i = 0; i < function->numInputs && !isDeclaration(op); ++i)
    dtypeLink(graph, &function->slots[i],
              dtypeValueNode(graph, mlirBlockGetArgument(bodyOf(op, 0), i)),
              FlowsOut);
  FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, 0)) {
    MlirOperation yield = dtypeYieldOf(graph->program, block);
    intptr_t count = mlirOperationIsNull(yield) ? 0 : numOperands(yield);
    matches &= count == 0 || count == function->numResults;
    for (intptr_t i = 0; i < count && count == function->numResults; ++i)
      dtypeLink(graph, operandNode(graph, yield, i),
                &function->slots[function->numInputs + i], FlowsOut);
  }
  return matches;
}

Function *dtypeFunctionOf(Graph *graph, MlirOperation op) {
  Program *program = graph->program;
  Function *function = dtypeMapGet(&graph->functions, op.ptr);
  if (function)
    return function;
  MlirType type = dtypeFunctionGetSignature(op);
  intptr_t inputs = mlirFunctionTypeGetNumInputs(type);
  intptr_t count = inputs + mlirFunctionTypeGetNumResults(type);
  function = NEW(program->arena, Function, 1);
  *function =
      (Function){NEW(program->arena, Node, count), inputs, count - inputs};
  dtypeMapSet(program->arena, &graph->functions, op.ptr, function);
  for (intptr_t i = 0; i < count; ++i) {
    MlirType slot = parameterOf(type, i);
    function->slots[i] = (Node){.ptr = op.ptr,
                                .change = changeOfType(&program->types, slot),
                                .kind = NodeSlot};
  }

  // A user that is no plain call, such as a function pointer, sees the
  // signature as a whole.
  bool bySlot = linkBody(graph, op, function);
  const Symbol *symbol = dtypeSymbolOf(program, op);
  for (size_t i = 0; i < symbol->users.size; ++i) {
    if (mlirOperationEqual(dtypeCalleeOf(program, symbol->users.items[i]), op))
      linkCall(graph, symbol->users.items[i], function);
    else
      bySlot = false;
  }
  for (intptr_t i = 0; i < count && !bySlot; ++i)
    if (function->slots[i].change)
      dtypeLink(graph, &function->slots[i], dtypeOpNode(graph, op), NoFlow);
  return function;
}

static void linkOp(Graph *graph, MlirOperation op) {
  DtypeRole role = roleOf(graph->program, op);
  if (hasTrait(graph->program, op, DtypeTraitFunction))
    dtypeFunctionOf(graph, op);
  else if (role == DtypeRoleStructured)
    linkStructured(graph, op);
  else if (role == DtypeRoleLoop &&
           !dtypeOperationForEachEdge(op, linkEdge, graph))
    linkLoop(graph, op);
  else if (role == DtypeRoleChoice)
    linkChoice(graph, op);

  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i) {
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i)) {
      MlirOperation last = dtypeBlockGetLastOperation(block);
      if (!mlirOperationIsNull(last) && mlirOperationGetNumSuccessors(last))
        dtypeOperationForEachEdge(last, linkEdge, graph);
    }
  }
}

bool dtypeMayHaveLinks(Program *program, MlirOperation op) {
  return mlirOperationGetNumRegions(op) || !numResults(op) ||
         hasTrait(program, op, DtypeTraitCall | DtypeTraitTerminator);
}

Link *dtypeLinksOf(Graph *graph, Node *node) {
  if (node->kind == NodeFormula)
    return NULL;
  MlirOperation op = dtypeOpOfNode(graph, node);
  if (mlirOperationGetNumSuccessors(op)) {
    op = parentOf(op);
  } else if (hasTrait(graph->program, op, DtypeTraitCall)) {
    MlirOperation callee = dtypeCalleeOf(graph->program, op);
    op = mlirOperationIsNull(callee) ? op : callee;
  }
  if (mlirOperationGetNumRegions(op)) {
    Node *owner = dtypeOpNode(graph, op);
    if (!owner->linked)
      linkOp(graph, op);
    owner->linked = true;
  }
  return node->links;
}
