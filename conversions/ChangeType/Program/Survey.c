// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one walk over the whole program. All later work visits its sites only.

#include "conversions/ChangeType/Program/Program.h"

#include "conversions/ChangeType/Profiles/Casts.h"
#include "conversions/ChangeType/Profiles/Profiles.h"
#include "conversions/ChangeType/Program/Attributes.h"

typedef struct Mentions {
  Program *program;
  bool found;
} Mentions;

static void notePort(MlirValue value, MlirOpOperand use, void *mentions) {
  (void)value, (void)use;
  ((Mentions *)mentions)->found = true;
}

static void noteAttribute(const OpAttribute *attribute, void *userData) {
  Mentions *mentions = userData;
  OpAttribute part = *attribute;
  MlirAttribute attr = attribute->value;
  if (mlirAttributeIsAArray(attr)) {
    for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(attr); ++i) {
      part.value = mlirArrayAttrGetElement(attr, i);
      noteAttribute(&part, mentions);
    }
  } else if (mlirAttributeIsADictionary(attr)) {
    for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(attr); ++i) {
      part.value = mlirDictionaryAttrGetElement(attr, i).attribute;
      noteAttribute(&part, mentions);
    }
  } else if (dtypeChangeOfAttribute(mentions->program, attribute, attr)) {
    mentions->found = true;
  }
}

static bool mentionsSourceType(Program *program, MlirOperation op,
                               const OpInfo *info) {
  // Every type is met where its value is defined, so operands may go unseen.
  if (numResults(op) == 1 && mlirOperationGetNumRegions(op) == 0 &&
      changeOf(program, resultOf(op, 0)))
    return true;
  Mentions mentions = {program, false};
  dtypeForEachPort(program, op, notePort, &mentions);
  if (info->traits & DtypeTraitFunction)
    mentions.found |=
        changeOfType(&program->types, dtypeFunctionGetSignature(op)) != NULL;
  if (!mentions.found)
    dtypeForEachAttribute(program, op, noteAttribute, &mentions);
  return mentions.found;
}

static void noteUse(MlirOperation user, MlirOperation symbol, void *userData) {
  Program *program = userData;
  if (mlirOperationIsNull(symbol))
    return;
  Symbol *record = dtypeSymbolOf(program, symbol);
  PUSH(program->arena, record->users, user);
}

static void noteProfile(Program *program, const DtypeProfile *profile) {
  for (size_t i = 0; i < program->profiles.size; ++i)
    if (program->profiles.items[i] == profile)
      return;
  PUSH(program->arena, program->profiles, profile);
  program->inlinesCalls |= profile->inlinesCalls;
}

/// `around` gives what the op inherits from those that enclose it.
static void survey(Program *program, MlirOperation op, Site around) {
  const OpInfo *info = infoOf(program, op);
  intptr_t regions = mlirOperationGetNumRegions(op);
  bool annotated = mlirOperationGetNumDiscardableAttributes(op) > 0;
  Site site = {.op = op,
               .info = info,
               .role = roleOf(program, op),
               .inLoop = around.inLoop,
               .marked =
                   around.marked || (annotated && hasAttr(op, "dtype.keep")),
               .hasRegions = regions > 0,
               .hasAttributes = annotated || !info->trusted || info->row->data};
  if (mentionsSourceType(program, op, info)) {
    PUSH(program->arena, program->sites, site);
    if (info->profile)
      noteProfile(program, info->profile);
  }
  if (info->traits & DtypeTraitFunction)
    PUSH(program->arena, program->functions, op);
  dtypeForEachSymbolUsed(program, op, noteUse, program);

  if (regions == 0 || dtypeHasImplicitRegion(program, op))
    return;
  site.inLoop |= site.role == DtypeRoleLoop;
  for (intptr_t i = 0; i < regions; ++i)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i))
      FOR_EACH_OP (inner, block)
        survey(program, inner, site);
}

/// Lets the profiles in use say whether the new type may exist, and be cast to.
static void consultProfiles(Program *program, TypeChange *change) {
  if (mlirTypeIsNull(change->to))
    return;
  bool castable = dtypeCanCastStandard(change->from, change->to, NULL);
  for (size_t i = 0; i < program->profiles.size; ++i) {
    const DtypeProfile *profile = program->profiles.items[i];
    if (profile->allowsType &&
        !profile->allowsType(change->to, profile->userData)) {
      change->to = (MlirType){NULL};
      return;
    }
    castable |= dtypeProfileCanCast(profile, change->from, change->to);
  }
  // A cast changes the elements of a tensor, but not its encoding.
  change->castable =
      castable &&
      (!mlirTypeIsARankedTensor(change->from) ||
       mlirAttributeEqual(mlirRankedTensorTypeGetEncoding(change->from),
                          mlirRankedTensorTypeGetEncoding(change->to)));
}

void dtypeProgramSurvey(Program *program) {
  survey(program, program->root, (Site){0});
  for (size_t i = 0; i < program->types.changes.size; ++i)
    consultProfiles(program, program->types.changes.items[i]);
}
