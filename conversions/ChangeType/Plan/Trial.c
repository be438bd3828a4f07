// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Asks an op's own verifier whether it takes the new types: the op is retyped
// in place, verified alone, and put back as it was.

#include "conversions/ChangeType/Plan/Steps.h"

#include "conversions/Support/Diagnostics.h"

typedef struct Retyped {
  MlirValue value;
  const TypeChange *change;
} Retyped;

typedef struct Trial {
  Plan *plan;
  MlirOperation op;
  bool wideResults, possible;
  Arena arena;
  LIST(Retyped) values;
  LIST(Edit) edits;
} Trial;

static void addPort(MlirValue value, MlirOpOperand use, void *userData) {
  Trial *trial = userData;
  Program *program = trial->plan->program;
  bool accumulates =
      !use.ptr ||
      (roleOf(program, trial->op) == DtypeRoleContractionInto &&
       mlirOpOperandGetOperandNumber(use) == numOperands(trial->op) - 1);
  if (trial->wideResults && accumulates)
    return;
  const TypeChange *change = changeOf(program, value);
  trial->possible &= !mlirTypeIsNull(change->to);
  PUSH(&trial->arena, trial->values, (Retyped){value, change});
}

static void addAttribute(const OpAttribute *attribute, void *userData) {
  Trial *trial = userData;
  Encoded encoded = dtypeEncodeAttribute(&trial->plan->encoder, attribute);
  trial->possible &= !mlirAttributeIsNull(encoded.value);
  if (!mlirAttributeEqual(encoded.value, attribute->value))
    PUSH(&trial->arena, trial->edits, (Edit){*attribute, encoded});
}

static void apply(const Trial *trial, bool forward) {
  for (size_t i = 0; i < trial->values.size; ++i) {
    Retyped r = trial->values.items[i];
    mlirValueSetType(r.value, forward ? r.change->to : r.change->from);
  }
  for (size_t i = 0; i < trial->edits.size; ++i) {
    const Edit *edit = &trial->edits.items[i];
    setAttribute(&edit->attribute,
                 forward ? edit->encoded.value : edit->attribute.value);
  }
}

static bool verifyWithYields(Program *program, MlirOperation op) {
  if (!dtypeOperationVerifyAlone(op))
    return false;
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i) {
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i)) {
      MlirOperation yield = dtypeYieldOf(program, block);
      if (!mlirOperationIsNull(yield) && !verifyWithYields(program, yield))
        return false;
    }
  }
  return true;
}

static bool verifyRetyped(Trial *trial) {
  Program *program = trial->plan->program;
  MlirOperation op = trial->op;
  const TypeChange *signature =
      hasTrait(program, op, DtypeTraitFunction)
          ? changeOfType(&program->types, dtypeFunctionGetSignature(op))
          : NULL;
  if (signature && mlirTypeIsNull(signature->to))
    return false;

  MlirContext context = mlirOperationGetContext(op);
  MlirDiagnosticHandlerID mute = dtypeMuteDiagnostics(context);
  apply(trial, true);
  if (signature)
    dtypeSetSignature(op, signature->to);
  // A cast whose sides no longer suit it will be repaired.
  bool verifies =
      dtypeNeedsRepair(program, op) || verifyWithYields(program, op);
  if (signature)
    dtypeSetSignature(op, signature->from);
  apply(trial, false);
  mlirContextDetachDiagnosticHandler(context, mute);
  return verifies;
}

bool dtypeTry(Plan *plan, MlirOperation op, bool wideResults) {
  Trial trial = {
      .plan = plan, .op = op, .wideResults = wideResults, .possible = true};
  bool canVerify = hasTrait(plan->program, op, DtypeTraitRegistered) &&
                   mlirOperationGetNumSuccessors(op) == 0;
  if (canVerify)
    dtypeForEachPort(plan->program, op, addPort, &trial);
  dtypeForEachAttribute(plan->program, op, addAttribute, &trial);
  bool accepted = trial.possible && (!canVerify || verifyRetyped(&trial));
  dtypeArenaDestroy(&trial.arena);
  return accepted;
}
