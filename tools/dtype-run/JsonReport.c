// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The report for programs: one JSON object, with an output on each line.

#include "capi/Glue/Output.h"
#include "tools/dtype-run/Diagnostics.h"
#include "tools/dtype-run/Print.h"
#include "tools/dtype-run/Report.h"
#include "tools/dtype-run/Support.h"

#include <inttypes.h>

static void printString(const char *text) {
  dtypeJsonQuote(mlirStringRefCreateFromCString(text), writePiece, stdout);
}

static void printKey(const char *key) { printf(", \"%s\": ", key); }

static void printStringField(const char *key, const char *text) {
  printKey(key);
  printString(text);
}

static void printNumberField(const char *key, double value) {
  printKey(key);
  printValue(value, DtypeKindF64, true);
}

static void printCountField(const char *key, int64_t count) {
  printf(", \"%s\": %" PRId64, key, count);
}

static void printComparison(const Report *report, const Output *output,
                            const Comparison *c) {
  const DtypeTensor *original = outputTensor(&report->versions[0], output);
  DtypeKind kind =
      dtypeTensorGetKind(outputTensor(&report->versions[1], output));
  printStringField("changed_kind", dtypeKindGetName(kind));
  printNumberField("max_abs_error", c->absolute);
  printNumberField("max_rel_error", c->relative);
  printNumberField("max_scaled_error", c->scaled);
  printCountField("new_nans", c->newNans);
  printCountField("new_infinities", c->newInfinities);
  printCountField("became_finite", c->lostSpecials);
  if (report->options->hasTolerance)
    printCountField("outside_tolerance", c->outside);
  if (c->worst < 0)
    return;
  printKey("worst");
  fputs("{\"index\": ", stdout);
  printIndex(stdout, original, c->worst);
  printKey("original");
  printValue(c->worstOriginal, dtypeTensorGetKind(original), true);
  printKey("changed");
  printValue(c->worstChanged, kind, true);
  putchar('}');
}

static void printOutput(const Report *report, intptr_t index) {
  const Output *output = &report->outputs.items[index];
  const DtypeTensor *tensor = outputTensor(report->versions, output);
  printf("%s\n  {\"name\": \"%s\"", index ? "," : "", output->name);
  printStringField("kind", dtypeKindGetName(dtypeTensorGetKind(tensor)));
  printKey("shape");
  putchar('[');
  for (int d = 0; d < dtypeTensorGetRank(tensor); ++d)
    printf("%s%" PRId64, d ? ", " : "", dtypeTensorGetShape(tensor)[d]);
  putchar(']');
  if (output->path)
    printStringField("file", output->path);
  if (report->comparisons) {
    printComparison(report, output, &report->comparisons[index]);
  } else if (!output->path && !isElided(tensor, report->options)) {
    printKey("value");
    printTensor(tensor, report->options);
  }
  putchar('}');
}

static void printCost(const char *key, const Version *version) {
  printf(",\n \"%s\": {\"seconds\": %.9f, \"bytes\": %" PRId64 "}", key,
         version->seconds, countBytes(version));
}

void printJsonReport(const Report *report) {
  const Options *options = report->options;
  fputs("{\"entry\": ", stdout);
  printString(report->entry);
  if (options->change)
    printStringField("change", options->change);
  if (options->hasTolerance) {
    printNumberField("rtol", options->rtol);
    printNumberField("atol", options->atol);
    printKey("passed");
    fputs(report->passed ? "true" : "false", stdout);
  }
  fputs(",\n \"outputs\": [", stdout);
  for (intptr_t i = 0; i < report->outputs.size; ++i)
    printOutput(report, i);
  putchar(']');
  if (options->change || options->time)
    printCost("original", &report->versions[0]);
  if (options->change)
    printCost("changed", &report->versions[1]);
  puts("}");
}
