// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the option `keep` makes wide at single ops: transcendentals, reduction
// ops, contractions, and the users of constants that the target cannot hold.

#include "conversions/ChangeType/Plan/Plan.h"

#include "conversions/Support/Diagnostics.h"

static bool narrows(Plan *plan, MlirValue value) {
  const TypeChange *change = changeOf(plan->program, value);
  return change && change->pair->narrows;
}

/// An op without results writes to its last operand.
static bool hasNarrowingOutput(Plan *plan, MlirOperation op) {
  for (intptr_t i = 0; i < numResults(op); ++i)
    if (narrows(plan, resultOf(op, i)))
      return true;
  return !numResults(op) && numOperands(op) &&
         narrows(plan, operandOf(op, numOperands(op) - 1));
}

//===- Reductions ---------------------------------------------------------===//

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
         hasNarrowingOutput(plan, op) &&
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

//===- Range --------------------------------------------------------------===//

/// Returns the scalar or splat that `value` repeats, if any.
static Scalars scalarsBehind(Plan *plan, MlirValue value) {
  MlirOperation op = definingOp(value);
  for (int i = 0; i < MaxCheapOps && op.ptr && numOperands(op) &&
                  roleOf(plan->program, op) == DtypeRoleShape;
       ++i)
    op = definingOp(operandOf(op, 0));
  return op.ptr ? dtypeScalarsOf(dtypeValueOfConstant(plan->program, op))
                : (Scalars){0};
}

static bool isStore(Plan *plan, MlirOpOperand use) {
  MlirOperation user = mlirOpOperandGetOwner(use),
                op = dtypeUnitOf(plan->program, user);
  DtypeRole role = roleOf(plan->program, op);
  return role == DtypeRoleStore || (role == DtypeRoleStructured &&
                                    user.ptr != op.ptr && numResults(op) == 0);
}

/// Tells whether the op only puts a constant among other data: as padding, or
/// by a choice that goes straight to memory. Kept wide, the constant would
/// there become an infinity or a zero without a word; it is better clamped.
static bool onlyStores(Plan *plan, MlirOperation op) {
  op = dtypeUnitOf(plan->program, op);
  DtypeRole role = roleOf(plan->program, op);
  if (role == DtypeRoleShape)
    return !dtypeHasImplicitRegion(plan->program, op);
  if (role != DtypeRoleSelection || numResults(op) != 1 ||
      !changeOf(plan->program, resultOf(op, 0)))
    return false;
  FOR_EACH_USE (use, resultOf(op, 0))
    if (!isStore(plan, use))
      return false;
  return true;
}

/// Makes the arithmetic wide that a constant reaches. The ops that only repeat
/// the constant are left alone: they follow their own uses.
static void keepUsers(Plan *plan, MlirValue constant) {
  FOR_EACH_USE (use, constant) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (numResults(user) == 1 && dtypeIsCheap(plan, resultOf(user, 0)))
      keepUsers(plan, resultOf(user, 0));
    else if (!onlyStores(plan, user))
      dtypeSpread(plan, use, ReasonRange);
  }
}

static void keepRange(Plan *plan, const Site *site) {
  MlirOperation op = site->op;
  if (numResults(op) != 1 || !narrows(plan, resultOf(op, 0)))
    return;
  MlirValue result = resultOf(op, 0);
  const Pair *pair = changeOf(plan->program, result)->pair;
  if (site->role == DtypeRoleIota) {
    if (pair->fromFormat.family == DtypeFamilyFloat)
      dtypeKeepWide(plan, op, ReasonRange);
  } else if (site->info->flags & DtypeOpShifts) {
    Scalars count = scalarsBehind(plan, operandOf(op, 1));
    if (count.size && count.bits[0] >= (DtypeBits)pair->toFormat.width)
      dtypeKeepWide(plan, op, ReasonRange);
  } else if (dtypeIsCheap(plan, result)) {
    MlirValue source = site->role == DtypeRoleCast ? operandOf(op, 0) : result;
    Scalars known = scalarsBehind(plan, source);
    bool mayMisfit =
        !known.size && (site->info->flags & DtypeOpGuardsRange) &&
        !dtypeFormatHolds(pair->toFormat,
                          dtypeFormatOf(elementOf(typeOf(source))));
    if (mayMisfit || !dtypeScalarsFit(known, pair->toFormat))
      keepUsers(plan, result);
  }
}

void dtypePlanPrecision(Plan *plan) {
  unsigned keep = plan->options->keep;
  for (size_t i = 0; i < plan->program->sites.size; ++i) {
    const Site *site = &plan->program->sites.items[i];
    MlirOperation op = site->op;
    switch (site->role) {
    case DtypeRoleTranscendental:
      if ((keep & DtypeKeepTranscendentals) && !isKeptOp(plan, op) &&
          hasNarrowingOutput(plan, op))
        dtypeKeepWide(plan, op, ReasonTranscendentals);
      break;
    case DtypeRoleReduction:
    case DtypeRoleContraction:
    case DtypeRoleContractionInto:
      if (!(keep & DtypeKeepReductions) || isKeptOp(plan, op) ||
          !hasNarrowingOutput(plan, op))
        break;
      if (site->role == DtypeRoleReduction)
        keepReduction(plan, op);
      else
        keepContraction(plan, site);
      break;
    case DtypeRoleStructured:
      if ((keep & DtypeKeepReductions) && !isKeptOp(plan, op))
        keepStructured(plan, op);
      break;
    default:
      if ((keep & DtypeKeepRange) &&
          (site->role == DtypeRoleConstant || site->role == DtypeRoleCast ||
           site->role == DtypeRoleIota ||
           (site->info->flags & DtypeOpShifts)) &&
          !isKeptOp(plan, op))
        keepRange(plan, site);
    }
  }
}
