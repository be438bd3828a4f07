// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order of the steps, and the two that tidy up after the others: constants
// follow their uses, and a tensor is not made wide only to be narrowed.

#include "conversions/ChangeType/Plan/Steps.h"

/// Returns the flag of the option `keep` that concerns the site, if any.
static unsigned policyFor(const Site *site) {
  static const unsigned byRole[DtypeRoleBits + 1] = {
      [DtypeRoleTranscendental] = DtypeKeepTranscendentals,
      [DtypeRoleReduction] = DtypeKeepReductions,
      [DtypeRoleContraction] = DtypeKeepReductions,
      [DtypeRoleContractionInto] = DtypeKeepReductions,
      [DtypeRoleStructured] = DtypeKeepReductions,
      [DtypeRoleCast] = DtypeKeepRange,
      [DtypeRoleConstant] = DtypeKeepRange,
      [DtypeRoleIota] = DtypeKeepRange,
  };
  return site->info->flags & DtypeOpShifts ? DtypeKeepRange
                                           : byRole[site->role];
}

static void applyPolicy(Plan *plan, const Site *site) {
  unsigned policy = policyFor(site) & plan->options->keep;
  if (!policy || isKeptOp(plan, site->op))
    return;
  if (policy == DtypeKeepReductions)
    dtypeKeepReduction(plan, site);
  else if (policy == DtypeKeepRange)
    dtypeKeepRange(plan, site);
  else if (dtypeHasNarrowingOutput(plan, site->op))
    dtypeKeepWide(plan, site->op, ReasonTranscendentals);
}

/// `budget` bounds the number of ops that are looked at, and later copied.
static bool isCheap(Plan *plan, MlirValue value, int *budget) {
  Program *program = plan->program;
  MlirOperation op = definingOp(value);
  DtypeRole role = op.ptr ? roleOf(program, op) : DtypeRolePlain;
  if (role != DtypeRoleConstant && role != DtypeRoleCast &&
      role != DtypeRoleEmpty && role != DtypeRoleShape)
    return false;
  const TypeChange *change = changeOf(program, value);
  if (!change || !change->castable || numResults(op) != 1 ||
      isKeptValue(plan, value) || --*budget < 0)
    return false;
  if (role == DtypeRoleConstant)
    return dtypeScalarsOf(dtypeValueOfConstant(program, op)).size > 0;
  if (mlirOperationGetNumRegions(op) && !dtypeHasImplicitRegion(program, op))
    return false;
  for (intptr_t i = 0; i < numOperands(op); ++i)
    if (changeOf(program, operandOf(op, i)) &&
        !isCheap(plan, operandOf(op, i), budget))
      return false;
  return true;
}

bool dtypeIsCheap(Plan *plan, MlirValue value) {
  return isCheap(plan, value, &(int){MaxCheapOps});
}

static bool hasKeptUse(Plan *plan, MlirValue value) {
  FOR_EACH_USE (use, value)
    if (isKeptUse(plan, use))
      return true;
  return false;
}

/// Lets a structured op narrow a result in its body, where no user wants it
/// wide.
static void narrowEarly(Plan *plan, MlirOperation op) {
  MlirBlock body = bodyOf(op, 0);
  intptr_t first = dtypeFirstOutput(plan->program, op);
  for (intptr_t i = 0; i < numResults(op); ++i) {
    MlirValue running = {NULL};
    if (first + i < mlirBlockGetNumArguments(body))
      running = mlirBlockGetArgument(body, first + i);
    if (!isKeptValue(plan, resultOf(op, i)) ||
        !dtypeIsCastable(plan, resultOf(op, i)) ||
        hasKeptUse(plan, resultOf(op, i)) ||
        (running.ptr && mlirValueGetFirstUse(running).ptr))
      continue;
    Graph *graph = &plan->graph;
    dtypeValueNode(graph, resultOf(op, i))->fate = FateChanged;
    operandNode(graph, dtypeYieldOf(plan->program, body), i)->fate =
        FateChanged;
    operandNode(graph, op, first + i)->fate = FateChanged;
    if (running.ptr)
      dtypeValueNode(graph, running)->fate = FateChanged;
  }
}

/// Keeps a constant once all its uses are kept. A table is storage, and is
/// narrowed unless those uses are pinned.
static void settleConstant(Plan *plan, MlirValue value, Reason reason) {
  MlirOperation op = definingOp(value);
  if (!op.ptr)
    return;
  bool isPinnedTable = reason < ReasonReductions &&
                       roleOf(plan->program, op) == DtypeRoleConstant &&
                       !isKeptValue(plan, value);
  if (!isPinnedTable && !dtypeIsCheap(plan, value))
    return;
  Node *node = dtypeValueNode(&plan->graph, value);
  // The mark counts the uses that are not yet known to be kept.
  if (node->mark == 0)
    FOR_EACH_USE (other, value)
      ++node->mark;
  if (--node->mark == 0) {
    dtypeKeep(plan, dtypeOpNode(&plan->graph, op), FateKept, reason);
    dtypePropagate(plan);
  }
}

MlirLogicalResult dtypePlanMake(Plan *plan) {
  Program *program = plan->program;
  plan->graph.program = plan->encoder.program = program;
  plan->encoder.policy = plan->options->constants;
  if (failed(dtypePlanPins(plan)))
    return failure();
  for (size_t i = 0; i < program->sites.size; ++i)
    applyPolicy(plan, &program->sites.items[i]);
  dtypePropagate(plan);
  if (plan->options->keep & DtypeKeepReductions) {
    dtypePlanCells(plan);
    dtypePlanAccumulations(plan);
    for (size_t i = 0; i < program->sites.size; ++i)
      dtypeCheckRepeatedSum(plan, &program->sites.items[i]);
  }

  for (size_t i = 0; i < program->sites.size; ++i) {
    const Site *site = &program->sites.items[i];
    if (site->role == DtypeRoleStructured && !isKeptOp(plan, site->op))
      narrowEarly(plan, site->op);
  }
  for (size_t i = 0; i < plan->kept.size; ++i) {
    const Node *node = plan->kept.items[i];
    MlirOpOperand use;
    for (intptr_t next = 0;
         isKept(node) && dtypeNextUse(&plan->graph, node, &next, &use);)
      settleConstant(plan, mlirOpOperandGetValue(use), node->reason);
  }

  MlirLogicalResult result = dtypePlanEdits(plan);
  dtypeSumUpWarnings(&plan->warnings);
  return result;
}
