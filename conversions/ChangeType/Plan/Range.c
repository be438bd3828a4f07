// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// keep=range: constants, positions and shift counts that the target cannot
// hold.

#include "conversions/ChangeType/Plan/Steps.h"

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

/// Tells whether the use narrows a value that the program goes on to compute
/// with.
static bool narrowsForLater(Plan *plan, MlirOpOperand use) {
  MlirOperation user = mlirOpOperandGetOwner(use),
                op = dtypeUnitOf(plan->program, user);
  DtypeRole role = roleOf(plan->program, op);
  bool crossesCall =
      hasTrait(plan->program, op, DtypeTraitCall) ||
      (hasTrait(plan->program, op, DtypeTraitFunction) && !isPublic(op));
  return (crossesCall && !plan->program->inlinesCalls) ||
         role == DtypeRoleStore ||
         (role == DtypeRoleStructured && user.ptr != op.ptr &&
          numResults(op) == 0);
}

/// Tells whether the op only puts a constant among other data: as padding, or
/// by a choice that goes straight to memory or to another function. Kept wide,
/// the constant would there become an infinity or a zero without a word; it is
/// better clamped.
static bool onlyStores(Plan *plan, MlirOperation op) {
  op = dtypeUnitOf(plan->program, op);
  DtypeRole role = roleOf(plan->program, op);
  if (role == DtypeRoleShape)
    return !dtypeHasImplicitRegion(plan->program, op);
  if (role != DtypeRoleSelection || numResults(op) != 1 ||
      !changeOf(plan->program, resultOf(op, 0)))
    return false;
  FOR_EACH_USE (use, resultOf(op, 0))
    if (!narrowsForLater(plan, use))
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

void dtypeKeepRange(Plan *plan, const Site *site) {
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
