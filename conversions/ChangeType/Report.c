// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lists, in program order, the ops that are kept and the constants that do not
// fit.

#include "conversions/ChangeType/Report.h"

#include "capi/Glue/Output.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const reasonNames[] = {
    [ReasonBits] = "bits",
    [ReasonExternal] = "external",
    [ReasonUnsupported] = "unsupported",
    [ReasonMarked] = "dtype.keep",
    [ReasonSkip] = "skip",
    [ReasonOnly] = "only",
    [ReasonBoundary] = "boundary",
    [ReasonReductions] = "reductions",
    [ReasonTranscendentals] = "transcendentals",
    [ReasonRange] = "range",
};

static void put(Text *out, const char *text) { appendText(str(text), out); }

static void putLocation(Text *out, MlirLocation loc) {
  Text text = {.arena = out->arena};
  if (mlirLocationIsAFileLineColRange(loc)) {
    char position[32];
    snprintf(position, sizeof position, ":%d:%d",
             mlirLocationFileLineColRangeGetStartLine(loc),
             mlirLocationFileLineColRangeGetStartColumn(loc));
    appendText(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(loc)),
               &text);
    put(&text, position);
  } else {
    mlirLocationPrint(loc, appendText, &text);
  }
  dtypeJsonQuote(textOf(&text), appendText, out);
}

static void putEntry(Text *out, size_t index, MlirOperation op,
                     const char *reason) {
  put(out, index ? ",\n    {\"location\": " : "\n    {\"location\": ");
  putLocation(out, locOf(op));
  put(out, ", \"op\": ");
  dtypeJsonQuote(mlirIdentifierStr(mlirOperationGetName(op)), appendText, out);
  put(out, ", \"reason\": ");
  dtypeJsonQuote(str(reason), appendText, out);
  put(out, "}");
}

static void putKept(Text *out, Plan *plan) {
  // The reason that takes precedence, for each op with a node that is kept.
  Map reasons = {0};
  for (size_t i = 0; i < plan->kept.size; ++i) {
    const Node *node = plan->kept.items[i];
    const void *op = dtypeOpOfNode(&plan->graph, node).ptr;
    const Node *other = dtypeMapGet(&reasons, op);
    if (node->fate != FateChanged && (!other || node->reason < other->reason))
      dtypeMapSet(out->arena, &reasons, op, node);
  }
  size_t count = 0;
  put(out, "  \"kept\": [");
  for (size_t i = 0; i < plan->program->sites.size; ++i) {
    MlirOperation op = plan->program->sites.items[i].op;
    const Node *node = dtypeMapGet(&reasons, op.ptr);
    if (node)
      putEntry(out, count++, op, reasonNames[node->reason]);
  }
  put(out, count ? "\n  ],\n" : "],\n");
}

static void putConstants(Text *out, const Plan *plan) {
  size_t count = 0, before = 0, after = 0;
  put(out, "  \"constants\": [");
  for (size_t i = 0; i < plan->edits.size; ++i) {
    const Edit *edit = &plan->edits.items[i];
    before += edit->encoded.bytesBefore;
    after += edit->encoded.bytesAfter;
    if (edit->encoded.misfit)
      putEntry(out, count++, edit->attribute.op,
               dtypeDescribeMisfit(plan, edit).text);
  }
  char sizes[128];
  snprintf(sizes, sizeof sizes,
           "%s],\n  \"constant_bytes_before\": %zu,\n  "
           "\"constant_bytes_after\": %zu\n",
           count ? "\n  " : "", before, after);
  put(out, sizes);
}

MlirStringRef dtypeDescribePlan(Plan *plan) {
  Text out = {.arena = plan->program->arena};
  putKept(&out, plan);
  putConstants(&out, plan);
  return textOf(&out);
}

void dtypePrintReport(const DtypeChangeOptions *options, intptr_t changed,
                      intptr_t casts, MlirStringRef description) {
  char counts[96];
  snprintf(counts, sizeof counts,
           "{\n  \"changed\": %" PRIdPTR ",\n  \"casts\": %" PRIdPTR ",\n",
           changed, casts);
  options->report(str(counts), options->reportData);
  options->report(description, options->reportData);
  options->report(str("}\n"), options->reportData);
}
