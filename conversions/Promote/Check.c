// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All that promotion has to say, said once the types have settled and before
// the IR changes.

#include "conversions/Promote/Graph.h"

#include "conversions/Support/Diagnostics.h"

#include "dtype-c/Dialect.h"

/// The types that meet in one op or junction: one for each kind.
typedef struct Meeting {
  const PromoteOptions *options;
  MlirLocation loc;
  DtypeKindSet kinds;
  int count;
  MlirType types[DtypeNumKinds];
} Meeting;

static void attend(Meeting *meeting, MlirType type) {
  DtypeKindSet kind = dtypeKindBit(dtypeTypeGetKind(type));
  if (!(meeting->kinds & kind))
    meeting->types[meeting->count++] = type;
  meeting->kinds |= kind;
}

static Label listTypes(const Meeting *meeting) {
  Label list = {""};
  for (int i = 0; i < meeting->count; ++i) {
    dtypeLabelAppend(str(i == 0                   ? ""
                         : i + 1 < meeting->count ? ", "
                                                  : " and "),
                     &list);
    mlirTypePrint(meeting->types[i], dtypeLabelAppend, &list);
  }
  return list;
}

static const char *latticeOf(const Meeting *meeting) {
  return dtypeLatticeGetName(meeting->options->lattice);
}

static bool refuse(const Meeting *meeting) {
  bool joins = dtypeLatticeJoin(meeting->options->lattice, meeting->kinds) !=
               DtypeKindUnknown;
  dtypeError(meeting->loc, "the %s lattice has no %s type for %s",
             latticeOf(meeting), joins ? "float" : "common",
             listTypes(meeting).text);
  return false;
}

static bool checkStrict(const Meeting *meeting, DtypeKind from, DtypeKind to) {
  if (!meeting->options->strict || dtypeKindCastIsLossless(from, to))
    return true;
  dtypeError(meeting->loc,
             "the implicit cast from %s to %s can lose values (%s lattice, "
             "strict)",
             dtypeKindGetName(from), dtypeKindGetName(to), latticeOf(meeting));
  return false;
}

/// Warns if the lattice promotes integers to a float that nobody asked for. A
/// math op does ask for one, so there only a loss is worth a warning.
static void checkSurprise(const Meeting *meeting, DtypeKind joined) {
  if (meeting->options->strict || !dtypeKindIsFloat(joined) ||
      (meeting->kinds & dtypeKindBit(joined)))
    return;
  bool hasInteger = false, loses = false;
  for (int i = 0; i < meeting->count; ++i) {
    DtypeKind kind = dtypeTypeGetKind(meeting->types[i]);
    hasInteger |= !dtypeKindIsFloat(kind);
    loses |= !dtypeKindCastIsLossless(kind, joined);
  }
  bool asked =
      joined != dtypeLatticeJoin(meeting->options->lattice, meeting->kinds);
  if (hasInteger && (loses || !asked))
    dtypeWarning(meeting->loc,
                 "the %s lattice promotes %s to %s, a float kind that no "
                 "operand has%s",
                 latticeOf(meeting), listTypes(meeting).text,
                 dtypeKindGetName(joined),
                 loses ? " and that can lose values" : "");
}

static bool checkOp(Graph *graph, MlirOperation op) {
  DtypeOp rule;
  DtypeReason why;
  if (!dtypeGraphDescribe(graph, op, &rule))
    return true;
  if (!dtypeOpVerify(&rule, &why)) {
    dtypeError(locOf(op), "'%s' op %s", nameOf(op), why.text);
    return false;
  }
  Meeting meeting = {&graph->options, .loc = locOf(op)};
  for (size_t i = 0; i < rule.numOperands; ++i)
    if (dtypeOpGetRole(&rule, i) == DtypeOperandData)
      attend(&meeting, dtypeGraphGetType(graph, operandOf(op, i)));
  DtypePlan plan;
  if (!dtypeOpPlan(&rule, graph->options.lattice, &plan))
    return refuse(&meeting);
  for (size_t i = 0; meeting.options->strict && i < rule.numOperands; ++i)
    if (!checkStrict(&meeting, rule.operands[i].kind,
                     dtypeOpGetExplicitOperand(&rule, &plan, i).kind))
      return false;
  if (plan.joins)
    checkSurprise(&meeting, plan.kind);
  // To round a wide accumulator back to the kind of its terms is the op's job.
  bool roundsBack =
      (rule.code == DtypeOpReduce || rule.code == DtypeOpMatmul) &&
      dtypeKindIsFloat(plan.kind);
  return rule.result.form == DtypeFormUnknown ||
         rule.result.form == DtypeFormNone ||
         checkStrict(&meeting, roundsBack ? plan.kind : plan.result.kind,
                     rule.result.kind);
}

static bool checkShapes(const Graph *graph, const Node *junction,
                        MlirType joined, DtypeReason *why) {
  DtypeTypeSpec to = dtypeTypeGetSpec(joined);
  for (size_t i = 0; i < junction->sources.size; ++i) {
    MlirType type = dtypeGraphGetType(
        graph, mlirOpOperandGetValue(junction->sources.items[i]));
    if (mlirTypeIsNull(type) || mlirTypeEqual(type, joined))
      continue;
    DtypeTypeSpec from = dtypeTypeGetSpec(type);
    if (!dtypeSpecCanCast(&from, &to, why))
      return false;
  }
  return true;
}

static bool checkJunction(const Graph *graph, const Node *junction) {
  Meeting meeting = {&graph->options, .loc = junction->loc};
  for (size_t i = 0; i < junction->sources.size; ++i) {
    MlirType type = dtypeGraphGetType(
        graph, mlirOpOperandGetValue(junction->sources.items[i]));
    if (!mlirTypeIsNull(type))
      attend(&meeting, type);
  }
  if (meeting.count == 0)
    return true;
  DtypeReason why = {""};
  MlirType joined = dtypeGraphJoin(graph, junction, &why);
  if (mlirTypeIsNull(joined) && !why.text[0])
    return refuse(&meeting);
  if (mlirTypeIsNull(joined) || !checkShapes(graph, junction, joined, &why)) {
    dtypeError(junction->loc, "the values that flow here share no type: %s",
               why.text);
    return false;
  }
  for (int i = 0; i < meeting.count; ++i)
    if (!checkStrict(&meeting, dtypeTypeGetKind(meeting.types[i]),
                     dtypeTypeGetKind(joined)))
      return false;
  checkSurprise(&meeting, dtypeTypeGetKind(joined));
  return true;
}

MlirLogicalResult dtypeGraphCheck(Graph *graph) {
  bool passed = true;
  for (size_t i = 0; i < graph->ops.size; ++i)
    passed &= checkOp(graph, graph->ops.items[i]);
  for (size_t i = 0; i < graph->nodes.size; ++i)
    if (mlirOperationIsNull(graph->nodes.items[i]->op))
      passed &= checkJunction(graph, graph->nodes.items[i]);
  if (!passed)
    return failure();
  // A gap starts at a junction, and best at one into which nothing flows.
  const Node *gap = NULL;
  for (size_t i = 0; i < graph->nodes.size; ++i) {
    const Node *node = graph->nodes.items[i];
    bool isOrigin = mlirOperationIsNull(node->op) && node->sources.size == 0;
    if (mlirTypeIsNull(node->type) && (!gap || isOrigin)) {
      gap = node;
      if (isOrigin)
        break;
    }
  }
  return !gap ? success()
              : dtypeError(gap->loc, "cannot infer an unknown type: no known "
                                     "type flows here");
}
