// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The consequences of keeping a node. Some are forced: linked nodes agree, and
// what cannot be cast has the type of its uses. One is chosen: width spreads to
// the arithmetic that uses it. Each node is visited at most once for each fate.

#include "conversions/ChangeType/Plan/Steps.h"

#include "mlir-c/Dialect/Linalg.h"

void dtypeKeep(Plan *plan, Node *node, Fate fate, Reason reason) {
  if (!node || node->fate >= fate || (node->kind == NodeSlot && !node->change))
    return;
  if (node->fate == FateChanged) {
    node->reason = reason;
    PUSH(plan->program->arena, plan->kept, node);
  }
  node->fate = fate;
  PUSH(plan->program->arena, plan->pending, node);
}

typedef struct Keeper {
  Plan *plan;
  Fate fate;
  Reason reason;
  bool linkedToo;
} Keeper;

static void keepPort(MlirValue value, MlirOpOperand use, void *userData) {
  const Keeper *k = userData;
  Node *node = portNode(&k->plan->graph, value, use);
  if (node->fate < k->fate &&
      (k->linkedToo || !dtypeLinksOf(&k->plan->graph, node)))
    dtypeKeep(k->plan, node, k->fate, k->reason);
}

static void keepSymbol(MlirOperation user, MlirOperation symbol,
                       void *userData) {
  const Keeper *k = userData;
  if (!mlirOperationIsNull(symbol) &&
      !mlirOperationEqual(dtypeCalleeOf(k->plan->program, user), symbol))
    dtypeKeep(k->plan, dtypeOpNode(&k->plan->graph, symbol), k->fate,
              k->reason);
}

void dtypeKeepWhole(Plan *plan, MlirOperation op, Fate fate, Reason reason) {
  dtypeKeep(plan, dtypeOpNode(&plan->graph, op), fate, reason);
  dtypeForEachPort(plan->program, op, keepPort,
                   &(Keeper){plan, fate, reason, true});
}

bool dtypeIsCastable(Plan *plan, MlirValue value) {
  if (!changeOf(plan->program, value)->castable)
    return false;
  MlirOperation op = definingOp(value);
  if (op.ptr && mlirOperationGetNumSuccessors(op))
    return false;
  MlirOperation around =
      op.ptr ? parentOf(op)
             : mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
  return !(infoOf(plan->program, around)->flags & DtypeOpSealed);
}

typedef struct PortCheck {
  Program *program;
  bool allCastable;
} PortCheck;

static void checkPort(MlirValue value, MlirOpOperand use, void *userData) {
  (void)use;
  PortCheck *check = userData;
  check->allCastable &= changeOf(check->program, value)->castable;
}

void dtypeKeepWide(Plan *plan, MlirOperation op, Reason reason) {
  Node *node = dtypeOpNode(&plan->graph, op);
  if (node->fate == FateWide)
    return;
  PortCheck check = {plan->program, true};
  dtypeForEachPort(plan->program, op, checkPort, &check);
  if (check.allCastable)
    dtypeKeep(plan, node, FateWide, reason);
}

void dtypeKeepProducts(Plan *plan, MlirOperation sum) {
  for (intptr_t i = 0; i < numOperands(sum); ++i) {
    MlirValue term = operandOf(sum, i);
    MlirOperation op = definingOp(term);
    if (!mlirOperationIsNull(op) && changeOf(plan->program, term) &&
        roleOf(plan->program, op) == DtypeRoleProduct &&
        mlirOpOperandIsNull(
            mlirOpOperandGetNextUse(mlirValueGetFirstUse(term))))
      dtypeKeepWide(plan, op, ReasonReductions);
  }
}

bool dtypeIsContraction(MlirOperation op) {
  return mlirLinalgIsAContractionOp(op) || mlirLinalgIsAConvolutionOp(op);
}

/// An input is wide in the body. An output is wide unless it is stored, or only
/// there to give the result its shape.
static bool spreadsIntoStructured(Plan *plan, MlirOperation op,
                                  MlirOpOperand use) {
  intptr_t index = mlirOpOperandGetOperandNumber(use);
  intptr_t first = dtypeFirstOutput(plan->program, op);
  if (!mlirOperationEqual(mlirOpOperandGetOwner(use), op))
    return dtypeIsCastable(plan, operandOf(op, first + index));
  MlirBlock body = bodyOf(op, 0);
  return index < mlirBlockGetNumArguments(body) && !dtypeIsContraction(op) &&
         !mlirOpOperandIsNull(
             mlirValueGetFirstUse(mlirBlockGetArgument(body, index)));
}

/// Tells whether the op gives a value of the same source type as the use, or of
/// none. A wide index does not make the data wide.
static bool continuesWith(Plan *plan, MlirOperation op, MlirOpOperand use) {
  const TypeChange *result =
      numResults(op) ? changeOf(plan->program, resultOf(op, 0)) : NULL;
  return !result ||
         result->pair ==
             changeOf(plan->program, mlirOpOperandGetValue(use))->pair;
}

/// Tells whether `op` is a function that will be inlined, or a call to one.
static bool isInlined(Plan *plan, MlirOperation op) {
  if (!plan->program->inlinesCalls)
    return false;
  if (!hasTrait(plan->program, op, DtypeTraitFunction))
    op = dtypeCalleeOf(plan->program, op);
  return op.ptr && !isPublic(op) && !dtypeMapGet(&plan->fences, op.ptr);
}

void dtypeSpread(Plan *plan, MlirOpOperand use, Reason reason) {
  MlirOperation user = mlirOpOperandGetOwner(use);
  MlirOperation op = dtypeUnitOf(plan->program, user);
  DtypeRole role = roleOf(plan->program, op);
  bool isCast = role == DtypeRoleCast;
  bool follows =
      followsOperands(role) ||
      (isCast && numResults(op) && changeOf(plan->program, resultOf(op, 0)));
  if (follows && continuesWith(plan, op, use))
    dtypeKeepWide(plan, op, reason);
  bool keepsUse =
      isCast || isInlined(plan, op) ||
      (role == DtypeRoleChoice && !mlirOperationEqual(user, op)) ||
      (role == DtypeRoleStructured && spreadsIntoStructured(plan, op, use));
  if (keepsUse)
    dtypeKeep(plan, dtypeUseNode(&plan->graph, use), FateWide, reason);
}

static void propagateFromValue(Plan *plan, const Node *node) {
  MlirValue value = valueAt(node);
  if (!dtypeIsCastable(plan, value)) {
    // Only a fence is worth a copy of a buffer that already has the kept type.
    FOR_EACH_USE (use, value)
      if (!hasTrait(plan->program, mlirOpOperandGetOwner(use),
                    DtypeTraitCall) ||
          !dtypeMayCopy(plan, use))
        dtypeKeep(plan, dtypeUseNode(&plan->graph, use), node->fate,
                  node->reason);
  } else if (node->fate == FateWide && node->change->pair->narrows &&
             plan->options->keep != DtypeKeepNone) {
    FOR_EACH_USE (use, value)
      dtypeSpread(plan, use, node->reason);
  }
}

static void propagateFromUse(Plan *plan, const Node *node, MlirOpOperand use) {
  MlirValue value = mlirOpOperandGetValue(use);
  if (!dtypeIsCastable(plan, value) && !dtypeMayCopy(plan, use))
    dtypeKeep(plan, dtypeValueNode(&plan->graph, value), node->fate,
              node->reason);
}

static void propagateFromOp(Plan *plan, const Node *node) {
  Program *program = plan->program;
  MlirOperation op = {node->ptr};
  DtypeRole role = roleOf(program, op);
  // The links of these roles let a port be kept alone, but not changed alone.
  Keeper keeper = {plan, node->fate, node->reason,
                   role == DtypeRoleContraction ||
                       role == DtypeRoleContractionInto ||
                       role == DtypeRoleLoad || role == DtypeRoleStore};
  dtypeForEachPort(program, op, keepPort, &keeper);
  dtypeForEachSymbolUsed(program, op, keepSymbol, &keeper);

  if (hasTrait(program, op, DtypeTraitFunction)) {
    const Function *f = dtypeFunctionOf(&plan->graph, op);
    for (intptr_t i = 0; i < f->numInputs + f->numResults; ++i)
      dtypeKeep(plan, &f->slots[i], node->fate, node->reason);
  }
  const Symbol *symbol = dtypeMapGet(&program->symbols, op.ptr);
  for (size_t i = 0; symbol && i < symbol->users.size; ++i) {
    MlirOperation user = symbol->users.items[i];
    if (!mlirOperationEqual(dtypeCalleeOf(program, user), op))
      dtypeKeep(plan, dtypeOpNode(&plan->graph, user), node->fate,
                node->reason);
  }
}

static void propagateFrom(Plan *plan, Node *node) {
  const Link *links = dtypeLinksOf(&plan->graph, node);
  for (const Link *link = links; link; link = link->next)
    if (!(node->copied && link->direction == FlowsOut))
      dtypeKeep(plan, link->node, node->fate, node->reason);

  if (node->kind == NodeOp)
    propagateFromOp(plan, node);
  if (!links && (node->kind == NodeValue || node->kind == NodeUse)) {
    MlirOperation op = dtypeOpOfNode(&plan->graph, node);
    if (roleOf(plan->program, op) != DtypeRoleCast)
      dtypeKeep(plan, dtypeOpNode(&plan->graph, op), node->fate, node->reason);
  }
  if (valueAt(node).ptr)
    propagateFromValue(plan, node);
  MlirOpOperand use;
  for (intptr_t next = 0; dtypeNextUse(&plan->graph, node, &next, &use);)
    propagateFromUse(plan, node, use);
}

void dtypePropagate(Plan *plan) {
  // The nodes that came first, whose reasons take precedence, go first. Each is
  // followed to the end while its part of the program is in the cache.
  size_t count = plan->pending.size;
  for (size_t i = 0; i < count; ++i) {
    propagateFrom(plan, plan->pending.items[i]);
    while (plan->pending.size > count)
      propagateFrom(plan, plan->pending.items[--plan->pending.size]);
  }
  plan->pending.size = 0;
}
