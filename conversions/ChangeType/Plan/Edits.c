// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The last step of planning, and the only one that can refuse a valid program:
// the new attributes of every op that changes.

#include "conversions/ChangeType/Plan/Steps.h"

#include "conversions/Support/Text.h"
#include "dialect/Rules/Rounding.h"

#include <stdio.h>

typedef struct Editor {
  Plan *plan;
  bool refused;
} Editor;

/// Spells a scalar or splat as a number, and anything else as `otherwise`.
static Label spell(MlirAttribute attr, const char *otherwise) {
  Label label = {""};
  Scalars scalars = dtypeScalarsOf(attr);
  if (scalars.size != 1) {
    dtypeLabelAppend(str(otherwise), &label);
  } else if (scalars.format.family == DtypeFamilyFloat) {
    snprintf(label.text, sizeof label.text, "%.9g",
             dtypeBitsToDouble(scalars.bits[0], scalars.format));
  } else {
    bool isSplat = mlirAttributeIsADenseElements(attr);
    label = dtypeAttributeLabel(
        isSplat ? mlirDenseElementsAttrGetSplatValue(attr) : attr);
    label.text[strcspn(label.text, " ")] = '\0';
  }
  return label;
}

Label dtypeDescribeMisfit(const Plan *plan, const Edit *edit) {
  static const char *const outcomes[] = {
      [DtypeConstantsClamp] = " and is clamped",
      [DtypeConstantsRound] = " and is rounded",
      [DtypeConstantsError] = ""};
  DtypeConstants policy = plan->options->constants;
  Label label, after = spell(edit->encoded.value, "");
  bool showsAfter = policy != DtypeConstantsError && after.text[0];
  snprintf(label.text, sizeof label.text,
           "constant %.60s does not fit %.20s%s%s%.60s",
           spell(edit->attribute.value, "data").text,
           dtypeTypeLabel(edit->encoded.pair->to).text, outcomes[policy],
           showsAfter ? " to " : "", showsAfter ? after.text : "");
  return label;
}

static void reportMisfit(Editor *editor, const Edit *edit) {
  Plan *plan = editor->plan;
  MlirOperation op = edit->attribute.op;
  bool refuses = plan->options->constants == DtypeConstantsError;
  editor->refused |= refuses;
  if (!dtypeShouldShow(&plan->warnings, WarningConstant, op))
    return;
  Label message = dtypeDescribeMisfit(plan, edit);
  if (refuses)
    dtypeError(locOf(op), "'%s' op %s", nameOf(op), message.text);
  else
    dtypeWarning(locOf(op), "%s", message.text);
}

/// Returns a source type that an attribute of an unknown dialect within `attr`
/// names.
static const Pair *findInOpaque(Program *program, MlirAttribute attr) {
  if (mlirAttributeIsAOpaque(attr))
    return dtypeTypeMapFindInText(&program->types, mlirOpaqueAttrGetData(attr));
  const Pair *pair = NULL;
  if (mlirAttributeIsAArray(attr))
    for (intptr_t i = 0; !pair && i < mlirArrayAttrGetNumElements(attr); ++i)
      pair = findInOpaque(program, mlirArrayAttrGetElement(attr, i));
  if (mlirAttributeIsADictionary(attr))
    for (intptr_t i = 0; !pair && i < mlirDictionaryAttrGetNumElements(attr);
         ++i)
      pair = findInOpaque(program,
                          mlirDictionaryAttrGetElement(attr, i).attribute);
  return pair;
}

static void addEdit(const OpAttribute *attribute, void *userData) {
  Editor *editor = userData;
  Plan *plan = editor->plan;
  MlirOperation op = attribute->op;
  int length = (int)attribute->name.length;
  const Pair *named = findInOpaque(plan->program, attribute->value);
  if (named && dtypeShouldShow(&plan->warnings, WarningOpaqueAttribute, op))
    dtypeWarning(
        locOf(op),
        "attribute '%.*s' names %s, but is opaque and is left as it is: %s",
        length, attribute->name.data, dtypeTypeLabel(named->from).text,
        dtypeAttributeLabel(attribute->value).text);

  Edit edit = {*attribute, dtypeEncodeAttribute(&plan->encoder, attribute)};
  if (mlirAttributeIsNull(edit.encoded.value)) {
    editor->refused = true;
    dtypeError(locOf(op), "'%s' op attribute '%.*s' cannot be re-encoded: %s",
               nameOf(op), length, attribute->name.data,
               mlirAttributeIsADenseResourceElements(attribute->value)
                   ? "the size of its blob does not match its type"
                   : "it has no counterpart in the new type");
  } else if (!mlirAttributeEqual(edit.encoded.value, attribute->value)) {
    PUSH(plan->program->arena, plan->edits, edit);
    if (edit.encoded.misfit)
      reportMisfit(editor, &edit);
  }
}

MlirLogicalResult dtypePlanEdits(Plan *plan) {
  Editor editor = {plan, false};
  for (size_t i = 0; i < plan->program->sites.size; ++i) {
    const Site *site = &plan->program->sites.items[i];
    if (site->hasAttributes &&
        !isKeptOp(plan, dtypeUnitOf(plan->program, site->op)))
      dtypeForEachAttribute(plan->program, site->op, addEdit, &editor);
  }
  return editor.refused ? failure() : success();
}
