// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// keep=reductions, for the ops that are reductions or contractions by
// themselves.

#include "conversions/ChangeType/Plan/Steps.h"

/// An op without results writes to its last operand.
bool dtypeHasNarrowingOutput(Plan *plan, MlirOperation op) {
  for (intptr_t i = 0; i < numResults(op); ++i)
    if (narrows(plan, resultOf(op, i)))
      return true;
  return !numResults(op) && numOperands(op) &&
         narrows(plan, operandOf(op, numOperands(op) - 1));
}

/// Tells whether the operand can be wide while no stored data is. If not,
/// warns.
static bool mayAccumulateIn(Plan *plan, MlirOperation op, intptr_t index) {
  MlirValue value = operandOf(op, index);
  const TypeChange *change = changeOf(plan->program, value);
  if (!change || change->castable ||
      dtypeMayCopy(plan, dtypeOperationGetUse(op, index)))
    return true;
  dtypeWarnNarrowSum(&plan->warnings, op, change->pair,
                     "its buffer cannot be given a wide copy");
  return false;
}

static void keepAccumulator(Plan *plan, MlirOperation op, intptr_t index,
                            Fate fate) {
  dtypeKeep(plan, operandNode(&plan->graph, op, index), fate, ReasonReductions);
  if (dtypeIsVariable(plan, operandOf(op, index)))
    dtypeKeep(plan, dtypeValueNode(&plan->graph, operandOf(op, index)),
              FateWide, ReasonReductions);
}

/// A matrix or vector that a contraction gives is narrowed at once.
static Fate fateOfProduct(MlirType type) {
  bool isNumber =
      !mlirTypeIsAShaped(type) ||
      (mlirShapedTypeHasRank(type) && mlirShapedTypeGetRank(type) == 0);
  return isNumber ? FateWide : FateKept;
}

static void keepReduction(Plan *plan, MlirOperation op) {
  for (intptr_t i = 0; i < numOperands(op); ++i)
    if (!mayAccumulateIn(plan, op, i))
      return;
  dtypeKeep(plan, dtypeOpNode(&plan->graph, op), FateWide, ReasonReductions);
  dtypeKeepProducts(plan, op);
}

bool dtypeKeepsAccumulator(Plan *plan, const Site *site) {
  MlirOperation op = site->op;
  intptr_t last = numOperands(op) - 1;
  return (plan->options->keep & DtypeKeepReductions) &&
         dtypeHasNarrowingOutput(plan, op) &&
         (numResults(op) || dtypeMayCopy(plan, dtypeOperationGetUse(op, last)));
}

static void keepContraction(Plan *plan, const Site *site) {
  MlirOperation op = site->op;
  intptr_t last = numOperands(op) - 1;
  bool into = site->role == DtypeRoleContractionInto;
  if (into && !mayAccumulateIn(plan, op, last))
    return;
  Node *result =
      numResults(op) ? dtypeValueNode(&plan->graph, resultOf(op, 0)) : NULL;
  Node *accumulator = into ? operandNode(&plan->graph, op, last) : result;
  if (!accumulator)
    return;
  // The link frees these ports from the inputs. An op that cannot mix types
  // goes without.
  if ((!into || !dtypeMixesBadly(plan->program, op, true)) &&
      (site->info->trusted || dtypeTry(plan, op, true)))
    dtypeLink(&plan->graph, accumulator, result ? result : accumulator, NoFlow);
  Fate fate = fateOfProduct(accumulator->change->from);
  if (into)
    keepAccumulator(plan, op, last, fate);
  dtypeKeep(plan, result, fate, ReasonReductions);
}

static bool hasReductionLoop(MlirOperation op) {
  MlirAttribute loops = attrOf(op, "iterator_types");
  if (mlirAttributeIsNull(loops))
    return hasAttr(op, "dimensions");
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(loops); ++i)
    if (strstr(dtypeAttributeLabel(mlirArrayAttrGetElement(loops, i)).text,
               "reduction"))
      return true;
  return false;
}

/// A running maximum, which is only compared and picked, loses nothing.
static bool isComputedWith(Plan *plan, MlirValue running) {
  FOR_EACH_USE (use, running) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (roleOf(plan->program, user) != DtypeRoleSelection &&
        !dtypeIsYield(plan->program, user))
      return true;
  }
  return false;
}

static void keepStructured(Plan *plan, MlirOperation op) {
  MlirBlock body = bodyOf(op, 0);
  for (intptr_t i = dtypeFirstOutput(plan->program, op);
       i < mlirBlockGetNumArguments(body); ++i) {
    MlirValue running = mlirBlockGetArgument(body, i);
    if (!narrows(plan, running) || !isComputedWith(plan, running) ||
        !hasReductionLoop(op) || !mayAccumulateIn(plan, op, i))
      continue;
    bool contracts = dtypeIsContraction(op);
    Fate fate = contracts ? fateOfProduct(typeOf(operandOf(op, i))) : FateWide;
    keepAccumulator(plan, op, i, fate);
    FOR_EACH_OP (inner, body) {
      if (contracts && numResults(inner))
        dtypeKeep(plan, dtypeValueNode(&plan->graph, resultOf(inner, 0)), fate,
                  ReasonReductions);
      else if (roleOf(plan->program, inner) == DtypeRoleSum)
        dtypeKeepProducts(plan, inner);
    }
  }
}

void dtypeKeepReduction(Plan *plan, const Site *site) {
  if (site->role == DtypeRoleStructured)
    keepStructured(plan, site->op);
  else if (!dtypeHasNarrowingOutput(plan, site->op))
    return;
  else if (site->role == DtypeRoleReduction)
    keepReduction(plan, site->op);
  else
    keepContraction(plan, site);
}

static bool addsToOutput(Plan *plan, const Site *site) {
  MlirOperation op = site->op;
  intptr_t last = numOperands(op) - 1;
  if (site->role == DtypeRoleStructured)
    return last < mlirBlockGetNumArguments(bodyOf(op, 0)) &&
           isComputedWith(plan, mlirBlockGetArgument(bodyOf(op, 0), last));
  for (intptr_t i = 0; i < last && site->role == DtypeRoleSum; ++i)
    if (mlirValueEqual(operandOf(op, i), operandOf(op, last)))
      return true;
  return site->role == DtypeRoleContractionInto;
}

/// Tells whether an op beside `op` fills the buffer anew.
static bool isRefilled(Plan *plan, MlirOperation op, MlirValue buffer) {
  enum { MaxUses = 64 };
  int budget = MaxUses;
  FOR_EACH_USE (use, buffer) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (--budget < 0)
      break;
    if (mlirBlockEqual(mlirOperationGetBlock(user),
                       mlirOperationGetBlock(op)) &&
        !numResults(user) &&
        (roleOf(plan->program, user) == DtypeRoleShape ||
         isA(user, "memref.copy")) &&
        mlirOpOperandGetOperandNumber(use) == numOperands(user) - 1)
      return true;
  }
  return false;
}

void dtypeCheckRepeatedSum(Plan *plan, const Site *site) {
  MlirOperation op = site->op;
  if (!site->inLoop || !(site->info->flags & DtypeOpWholeBuffers) ||
      numResults(op))
    return;
  MlirValue output = operandOf(op, numOperands(op) - 1);
  if (narrows(plan, output) && !isKeptValue(plan, output) &&
      addsToOutput(plan, site) && dtypeIsRevisited(plan, op, output) &&
      !isRefilled(plan, op, output))
    dtypeWarnNarrowSum(
        &plan->warnings, op, changeOf(plan->program, output)->pair,
        "a loop repeats it, and its buffer is rounded each time");
}
