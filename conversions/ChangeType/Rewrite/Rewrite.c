// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Retypes in place, then mends every edge at which a kept port meets a changed
// one. A cast stands right after its value, once, for all the uses that need
// it.

#include "conversions/ChangeType/Rewrite/Rewrite.h"

#include "conversions/ChangeType/Profiles/Casts.h"
#include "conversions/ChangeType/Profiles/Profiles.h"

MlirValue dtypeBuildCastNear(Rewriter *r, MlirValue value, MlirType type,
                             MlirOperation near) {
  Program *program = r->program;
  const DtypeProfile *nearby[] = {
      infoOf(program, dtypeUnitOf(program, near))->profile,
      infoOf(program, dtypeOwnerOf(program, value))->profile};
  Builder *b = &r->builder;
  ++r->casts;
  for (size_t i = 0; i < 2 + program->profiles.size; ++i) {
    const DtypeProfile *profile =
        i < 2 ? nearby[i] : program->profiles.items[i - 2];
    if (dtypeProfileCanCast(profile, typeOf(value), type))
      return profile->buildCast(b->rewriter, b->loc, value, type,
                                profile->userData);
  }
  return dtypeBuildStandardCast(b->rewriter, b->loc, value, type, NULL);
}

/// A use that wants another type than its value will have.
typedef struct Mismatch {
  MlirOpOperand use;
  MlirType type;
} Mismatch;

typedef LIST(Mismatch) Mismatches;

/// Copies the ops that make a cheap value, while they have their old types.
static MlirValue copyCheap(Rewriter *r, Map *copies, MlirValue value) {
  MlirValue copy = {dtypeMapGet(copies, value.ptr)};
  if (copy.ptr)
    return copy;
  MlirOperation op = definingOp(value);
  insertAfter(&r->builder, op);
  MlirOperation clone = mlirRewriterBaseClone(r->builder.rewriter, op);
  for (intptr_t i = 0; i < numOperands(op); ++i)
    if (changeOf(r->program, operandOf(op, i)))
      mlirOperationSetOperand(clone, i, copyCheap(r, copies, operandOf(op, i)));
  dtypeMapSet(r->program->arena, copies, value.ptr, resultOf(clone, 0).ptr);
  return resultOf(clone, 0);
}

static Mismatches findMismatches(Rewriter *r) {
  Plan *plan = r->plan;
  Arena *arena = r->program->arena;
  Mismatches found = {0};
  Map copies = {0};
  for (size_t i = 0; i < plan->kept.size; ++i) {
    const Node *node = plan->kept.items[i];
    if (!isKept(node))
      continue;
    if (valueAt(node).ptr)
      FOR_EACH_USE (use, valueAt(node))
        if (!isKeptUse(plan, use))
          PUSH(arena, found, (Mismatch){use, node->change->to});
    MlirOpOperand use;
    for (intptr_t next = 0; dtypeNextUse(&plan->graph, node, &next, &use);) {
      MlirValue value = mlirOpOperandGetValue(use);
      if (dtypeIsCheap(plan, value))
        setUse(use, copyCheap(r, &copies, value));
      else if (!isKeptValue(plan, value))
        PUSH(arena, found, (Mismatch){use, typeOf(value)});
    }
  }
  return found;
}

static void retypeValue(Rewriter *r, MlirValue value) {
  const TypeChange *change = changeOf(r->program, value);
  if (change && change->to.ptr) {
    mlirValueSetType(value, change->to);
    ++r->changed;
  }
}

/// To retype all values and then restore these is quicker than to ask about
/// each.
static void restoreKept(Rewriter *r) {
  for (size_t i = 0; i < r->plan->kept.size; ++i) {
    const Node *node = r->plan->kept.items[i];
    MlirValue value = isKept(node) ? valueAt(node) : (MlirValue){NULL};
    if (value.ptr && !mlirTypeEqual(typeOf(value), node->change->from)) {
      mlirValueSetType(value, node->change->from);
      --r->changed;
    }
  }
}

static void retypeSignature(Rewriter *r, MlirOperation op) {
  const Function *function = dtypeMapGet(&r->plan->graph.functions, op.ptr);
  MlirType old = dtypeFunctionGetSignature(op);
  intptr_t inputs = mlirFunctionTypeGetNumInputs(old);
  intptr_t results = mlirFunctionTypeGetNumResults(old);
  MlirType *types = NEW(r->program->arena, MlirType, inputs + results);
  for (intptr_t i = 0; i < inputs + results; ++i) {
    types[i] = parameterOf(old, i);
    const TypeChange *change = changeOfType(&r->program->types, types[i]);
    if (change && change->to.ptr &&
        !(function && function->slots[i].fate != FateChanged))
      types[i] = change->to;
  }
  dtypeSetSignature(op, mlirFunctionTypeGet(r->builder.context, inputs, types,
                                            results, types + inputs));
}

static void retypeSite(Rewriter *r, const Site *site) {
  MlirOperation op = site->op;
  for (intptr_t i = 0, n = numResults(op); i < n; ++i)
    retypeValue(r, resultOf(op, i));
  if (!site->hasRegions || dtypeHasImplicitRegion(r->program, op))
    return;
  if (site->info->traits & DtypeTraitFunction)
    retypeSignature(r, op);
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i))
      for (intptr_t j = 0; j < mlirBlockGetNumArguments(block); ++j)
        retypeValue(r, mlirBlockGetArgument(block, j));
}

static void applyEdits(Rewriter *r) {
  MlirOperation last = {NULL};
  for (size_t i = 0; i < r->plan->edits.size; ++i) {
    const Edit *edit = &r->plan->edits.items[i];
    MlirOperation op = edit->attribute.op;
    setAttribute(&edit->attribute, edit->encoded.value);
    // An op that holds data and has no result is a global.
    r->changed += !numResults(op) && !numOperands(op) && op.ptr != last.ptr;
    last = op;
  }
}

static void mend(Rewriter *r, Mismatches mismatches) {
  Map casts = {0};
  for (size_t i = 0; i < mismatches.size; ++i) {
    Mismatch m = mismatches.items[i];
    MlirValue value = mlirOpOperandGetValue(m.use);
    if (dtypeIsBuffer(m.type)) {
      dtypeCopyForUse(r, m.use, m.type);
      continue;
    }
    MlirValue cast = {dtypeMapGet(&casts, value.ptr)};
    if (!cast.ptr) {
      MlirOperation user = mlirOpOperandGetOwner(m.use);
      mlirRewriterBaseSetInsertionPointAfterValue(r->builder.rewriter, value);
      r->builder.loc = mlirValueGetLocation(value);
      cast = dtypeBuildCastNear(r, value, m.type, user);
      dtypeMapSet(r->program->arena, &casts, value.ptr, cast.ptr);
    }
    setUse(m.use, cast);
  }
}

/// Removes a cast whose sides became equal, and turns one whose sides swapped.
static void repairCast(Rewriter *r, const Site *site) {
  MlirOperation op = site->op;
  if (numOperands(op) != 1 || numResults(op) != 1 || isKeptOp(r->plan, op))
    return;
  Builder *b = &r->builder;
  MlirValue input = operandOf(op, 0);
  MlirType from = typeOf(input), to = typeOf(resultOf(op, 0));
  bool isBroken = dtypeNeedsRepair(r->program, op);
  insertBefore(b, op);
  b->loc = locOf(op);
  if (mlirTypeEqual(from, to)) {
    // An attribute such as `saturate` may give even this cast something to do.
    if (isBroken || !mlirDictionaryAttrGetNumElements(
                        dtypeOperationGetInherentAttributes(op)))
      replaceOp(b, op, input);
  } else if (isBroken && hasAttr(op, "roundingmode") &&
             dtypeFormatOf(elementOf(from)).width ==
                 dtypeFormatOf(elementOf(to)).width) {
    MlirType f32 = dtypeWithElement(from, mlirF32TypeGet(b->context));
    mlirOperationSetOperand(op, 0, dtypeBuildCastNear(r, input, f32, op));
  } else if (isBroken) {
    replaceOp(b, op, dtypeBuildCastNear(r, input, to, op));
  }
}

static void finishSite(Rewriter *r, const Site *site) {
  if (site->role == DtypeRoleCast)
    repairCast(r, site);
  else if (site->hasRegions && dtypeHasImplicitRegion(r->program, site->op) &&
           !isKeptOp(r->plan, site->op))
    site->info->profile->rebuildRegion(site->op, site->info->profile->userData);
}

void dtypeRewrite(Rewriter *r) {
  Plan *plan = r->plan;
  const Site *sites = r->program->sites.items;
  r->builder = dtypeBuilderCreate(r->program->root);
  Mismatches mismatches = findMismatches(r);
  // The plan knows ops and values by address, so it is asked before any is
  // erased.
  LIST(const Cell *) cells = {0};
  for (size_t i = 0; i < plan->cells.size; ++i) {
    const Cell *cell = plan->cells.items[i];
    if (cell->node.fate != FateChanged &&
        !isKeptOp(plan, cell->accesses.items[0]))
      PUSH(r->program->arena, cells, cell);
  }

  for (size_t i = 0; i < r->program->sites.size; ++i)
    retypeSite(r, &sites[i]);
  restoreKept(r);
  applyEdits(r);
  mend(r, mismatches);
  for (size_t i = 0; i < plan->entryCopies.size; ++i) {
    EntryCopy copy = plan->entryCopies.items[i];
    const Node *argument = dtypeFindValue(&plan->graph, copy.argument);
    if (!isKept(argument))
      dtypeCopyOnEntry(r, copy, argument->change->from);
  }
  for (size_t i = 0; i < r->program->sites.size; ++i)
    finishSite(r, &sites[i]);
  for (size_t i = 0; i < cells.size; ++i)
    dtypeCarryCell(r, cells.items[i]);
  dtypeBuilderDestroy(&r->builder);
}
