// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What is kept whatever the option `keep` says: ops whose meaning lies in their
// bits, ops that reject the new types, and what the user named.

#include "conversions/ChangeType/Plan/Steps.h"

#include "conversions/Support/Diagnostics.h"

static void fence(Plan *plan, MlirOperation op) {
  dtypeMapSet(plan->program->arena, &plan->fences, op.ptr, op.ptr);
}

static void pinIfUnresolved(MlirOperation user, MlirOperation symbol,
                            void *userData) {
  Plan *plan = userData;
  // An unregistered op's references mean nothing that we know.
  if (mlirOperationIsNull(symbol) &&
      hasTrait(plan->program, user, DtypeTraitRegistered)) {
    fence(plan, user);
    dtypeKeepWhole(plan, user, FateWide, ReasonExternal);
  }
}

static void pinIfFixed(MlirValue value, MlirOpOperand use, void *userData) {
  Plan *plan = userData;
  if (mlirTypeIsNull(changeOf(plan->program, value)->to))
    dtypeKeep(plan, portNode(&plan->graph, value, use), FateKept,
              ReasonUnsupported);
}

static bool hasFixedTypes(const Program *program) {
  for (size_t i = 0; i < program->types.changes.size; ++i)
    if (mlirTypeIsNull(program->types.changes.items[i]->to))
      return true;
  return false;
}

/// A function without a body, or a call with arguments that no signature
/// describes.
static bool isExternal(Plan *plan, const Site *site) {
  if (site->info->traits & DtypeTraitFunction)
    return isDeclaration(site->op);
  return (site->info->traits & DtypeTraitCall) &&
         dtypeCallGetCallee(site->op).ptr &&
         !dtypeCalleeOf(plan->program, site->op).ptr;
}

static bool repeatsSign(Plan *plan, MlirValue value) {
  const TypeChange *change = changeOf(plan->program, value);
  return change && change->pair->fromFormat.family == DtypeFamilySigned &&
         !change->pair->narrows;
}

/// Widening repeats the sign, which an unsigned op would take for digits.
static bool wouldMisreadSign(Plan *plan, const Site *site) {
  MlirOperation op = site->op;
  MlirAttribute cast =
      site->hasRegions ? attrOf(op, "cast") : mlirAttributeGetNull();
  bool isUnsigned =
      (site->info->flags & DtypeOpUnsigned) ||
      (cast.ptr && strstr(dtypeAttributeLabel(cast).text, "unsigned"));
  if (!isUnsigned || plan->options->keep == DtypeKeepNone)
    return false;
  bool fromFloat = mlirTypeIsAFloat(elementOf(typeOf(operandOf(op, 0))));
  return repeatsSign(plan, fromFloat && numResults(op) ? resultOf(op, 0)
                                                       : operandOf(op, 0));
}

/// Cases that do not fit would be clamped into one.
static bool wouldMergeCases(Plan *plan, MlirOperation op) {
  OpAttribute cases = {.op = op, .floatsChange = true, .integersChange = true};
  if (mlirOperationGetNumSuccessors(op))
    cases.value = attrOf(op, "case_values");
  return cases.value.ptr && dtypeEncodeAttribute(&plan->encoder, &cases).misfit;
}

static bool acceptsNewTypes(Plan *plan, const Site *site) {
  if ((site->role == DtypeRoleContractionInto ||
       dtypeHasImplicitRegion(plan->program, site->op)) &&
      dtypeMixesBadly(plan->program, site->op, false)) {
    // Its accumulator may be about to stay wide, which leaves nothing amiss.
    return site->role == DtypeRoleContractionInto &&
           dtypeKeepsAccumulator(plan, site) &&
           !dtypeMixesBadly(plan->program, site->op, true);
  }
  return site->info->trusted || dtypeTry(plan, site->op, false);
}

/// True of most sites, and known without a look at the op.
static bool isHarmless(const Site *site) {
  return site->info->trusted && !site->hasRegions &&
         !(site->hasAttributes && site->role == DtypeRolePlain) &&
         site->role != DtypeRoleBits &&
         site->role != DtypeRoleContractionInto &&
         !(site->info->flags & DtypeOpUnsigned) &&
         !(site->info->traits & DtypeTraitSymbolUser);
}

static void pinByNature(Plan *plan, const Site *site, bool checkTypes) {
  MlirOperation op = site->op;
  if (dtypeIsYield(plan->program, op))
    return;
  if (isExternal(plan, site)) {
    fence(plan, op);
    dtypeKeepWhole(plan, op, FateWide, ReasonExternal);
  } else if (site->role == DtypeRoleBits) {
    dtypeKeepWhole(plan, op, FateWide, ReasonBits);
  } else if (wouldMisreadSign(plan, site) || wouldMergeCases(plan, op)) {
    dtypeKeep(plan, dtypeOpNode(&plan->graph, op), FateKept, ReasonBits);
  } else if (!acceptsNewTypes(plan, site)) {
    dtypeKeepWhole(plan, op, FateKept, ReasonUnsupported);
  } else {
    dtypeForEachSymbolUsed(plan->program, op, pinIfUnresolved, plan);
    if (checkTypes)
      dtypeForEachPort(plan->program, op, pinIfFixed, plan);
  }
}

/// A function whose address is taken as a bare pointer may be called from
/// anywhere.
static void pinIfAddressed(Plan *plan, MlirOperation function) {
  const Symbol *symbol = dtypeMapGet(&plan->program->symbols, function.ptr);
  for (size_t i = 0; symbol && i < symbol->users.size; ++i)
    if (roleOf(plan->program, symbol->users.items[i]) == DtypeRoleBits)
      dtypeKeep(plan, dtypeOpNode(&plan->graph, function), FateKept,
                ReasonBits);
}

/// The functions that `only` and `skip` name, as sets.
typedef struct Selection {
  Map only, skip;
} Selection;

static MlirLogicalResult findFunctions(Plan *plan, const char *option,
                                       const MlirStringRef *names,
                                       intptr_t count, Map *found) {
  Program *program = plan->program;
  // Names are uniqued, so each is known by the address of its attribute.
  MlirContext context = mlirOperationGetContext(program->root);
  Map wanted = {0}, matched = {0};
  for (intptr_t i = 0; i < count; ++i)
    dtypeMapSet(program->arena, &wanted,
                mlirStringAttrGet(context, names[i]).ptr, names);
  for (size_t i = 0; count && i < program->functions.size; ++i) {
    MlirOperation function = program->functions.items[i];
    const void *name = attrOf(function, "sym_name").ptr;
    if (dtypeMapGet(&wanted, name)) {
      dtypeMapSet(program->arena, &matched, name, name);
      dtypeMapSet(program->arena, found, function.ptr, function.ptr);
    }
  }
  for (intptr_t i = 0; i < count; ++i)
    if (!dtypeMapGet(&matched, mlirStringAttrGet(context, names[i]).ptr))
      return dtypeError(
          locOf(program->root),
          "option '%s' names '%.*s', but there is no such function", option,
          (int)names[i].length, names[i].data);
  return success();
}

static bool isWithin(const Map *functions, MlirOperation op) {
  while (functions->size && op.ptr && !dtypeMapGet(functions, op.ptr))
    op = parentOf(op);
  return functions->size && op.ptr;
}

/// Under `only`, a global is left to its users, and the rest is kept.
static bool isLeftOut(Plan *plan, const Selection *selection,
                      const Site *site) {
  if (!selection->only.size || isWithin(&selection->only, site->op))
    return false;
  return (site->info->traits & DtypeTraitFunction) ||
         !dtypeMapGet(&plan->program->symbols, site->op.ptr);
}

static void pinByName(Plan *plan, const Selection *selection,
                      const Site *site) {
  MlirOperation op = site->op;
  Reason reason = ReasonMarked;
  if (!site->marked) {
    reason = isWithin(&selection->skip, op) ? ReasonSkip : ReasonOnly;
    if (reason == ReasonOnly && !isLeftOut(plan, selection, site))
      return;
  }
  if (dtypeIsYield(plan->program, op))
    return;
  bool isFunction = site->info->traits & DtypeTraitFunction;
  bool alone = !isFunction && hasAttr(op, "dtype.keep");
  fence(plan, op);
  // A call from kept code does not keep its callee: it converts.
  if (alone || mlirOperationIsNull(dtypeCalleeOf(plan->program, op)))
    dtypeKeepWhole(plan, op, alone ? FateWide : FateKept, reason);
}

/// Keeps the inputs or results that the array attribute `name` marks.
static void pinMarkedSlots(Plan *plan, MlirOperation op, const char *name,
                           bool results) {
  MlirAttribute all = attrOf(op, name);
  for (intptr_t i = 0; all.ptr && i < mlirArrayAttrGetNumElements(all); ++i) {
    MlirAttribute attrs = mlirArrayAttrGetElement(all, i);
    if (!mlirDictionaryAttrGetElementByName(attrs, str("dtype.keep")).ptr)
      continue;
    Function *f = dtypeFunctionOf(&plan->graph, op);
    dtypeKeep(plan, &f->slots[results ? f->numInputs + i : i], FateWide,
              ReasonMarked);
  }
}

static void pinBoundary(Plan *plan, MlirOperation op) {
  Function *f = dtypeFunctionOf(&plan->graph, op);
  fence(plan, op);
  for (intptr_t i = 0; i < f->numInputs + f->numResults; ++i) {
    Node *slot = &f->slots[i];
    if (i < f->numInputs && slot->change && slot->fate == FateChanged &&
        dtypeIsCopyable(plan->program, slot->change->from)) {
      MlirValue argument = mlirBlockGetArgument(bodyOf(op, 0), i);
      EntryCopy copy = {argument, dtypeAccessTo(plan, argument)};
      slot->copied =
          copy.access != AccessEscape && dtypeGetsSeparateBuffers(plan, op, 0);
      if (slot->copied)
        PUSH(plan->program->arena, plan->entryCopies, copy);
    }
    dtypeKeep(plan, slot, FateKept, ReasonBoundary);
  }
}

static void pinSignature(Plan *plan, MlirOperation op) {
  pinIfAddressed(plan, op);
  pinMarkedSlots(plan, op, "arg_attrs", false);
  pinMarkedSlots(plan, op, "res_attrs", true);
  // A kernel in a `gpu.module` is public only to its launches. If the root is a
  // function in a module, its callers are out of reach.
  bool isBoundary =
      (plan->options->keepBoundary && isPublic(op) &&
       !isA(parentOf(op), "gpu.module")) ||
      (mlirOperationEqual(op, plan->program->root) && parentOf(op).ptr);
  if (isBoundary && !isKeptOp(plan, op) && !isDeclaration(op))
    pinBoundary(plan, op);
}

MlirLogicalResult dtypePlanPins(Plan *plan) {
  Program *program = plan->program;
  const DtypeChangeOptions *options = plan->options;
  Selection selection = {0};
  if (failed(findFunctions(plan, "only", options->only, options->numOnly,
                           &selection.only)) ||
      failed(findFunctions(plan, "skip", options->skip, options->numSkip,
                           &selection.skip)))
    return failure();

  bool checkTypes = hasFixedTypes(program);
  for (size_t i = 0; i < program->sites.size; ++i) {
    if (checkTypes || !isHarmless(&program->sites.items[i]))
      pinByNature(plan, &program->sites.items[i], checkTypes);
    pinByName(plan, &selection, &program->sites.items[i]);
  }
  for (size_t i = 0; i < program->functions.size; ++i)
    pinSignature(plan, program->functions.items[i]);
  return success();
}
