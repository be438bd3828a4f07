// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The report for people: values or a table of errors, then times and bytes.

#include "tools/dtype-run/Numbers.h"
#include "tools/dtype-run/Print.h"
#include "tools/dtype-run/Report.h"

#include <inttypes.h>
#include <string.h>

/// Prints `value` in the largest of `units` that keeps it at 1 or more, and
/// returns the length of that unit's name.
static int printQuantity(double value, double step,
                         const char *const units[4]) {
  int unit = 0;
  for (; unit < 3 && value >= step; ++unit)
    value /= step;
  int decimals = value < 100 ? 2 : 1;
  printf("%8.*f ", unit ? decimals : 0, value);
  return printf("%s", units[unit]);
}

static void printCost(const char *title, const Version *version) {
  printf("%-8s", title);
  int length = printQuantity(1e9 * version->seconds, 1000,
                             (const char *[]){"ns", "us", "ms", "s"});
  printf("%*s", 2 - length, "");
  printQuantity((double)countBytes(version), 1024,
                (const char *[]){"B", "KiB", "MiB", "GiB"});
}

static void printValues(const Report *report) {
  for (intptr_t i = 0; i < report->outputs.size; ++i) {
    const Output *output = &report->outputs.items[i];
    const DtypeTensor *tensor = outputTensor(report->versions, output);
    printf("%s: %s ", output->name, spellTensorType(tensor).text);
    if (output->path) {
      printf("saved to %s", output->path);
    } else {
      fputs("= ", stdout);
      printTensor(tensor, report->options);
    }
    putchar('\n');
  }
  if (report->options->time) {
    printCost("time", report->versions);
    puts(" of data");
  }
}

static void printErrors(const Report *report) {
  if (!report->outputs.size) {
    puts("no result or written buffer to compare");
    return;
  }
  puts("output    max abs error  max rel error  abs / largest  new NaN  new "
       "inf");
  for (intptr_t i = 0; i < report->outputs.size; ++i) {
    const Comparison *c = &report->comparisons[i];
    printf("%-8s  %13.3g  %13.3g  %13.3g  %7" PRId64 "  %7" PRId64,
           report->outputs.items[i].name, c->absolute, c->relative, c->scaled,
           c->newNans, c->newInfinities);
    if (c->lostSpecials)
      printf("  (%" PRId64 " NaN or inf became finite)", c->lostSpecials);
    putchar('\n');
  }
}

static void printChange(const Report *report) {
  const Version *original = &report->versions[0], *changed = original + 1;
  printErrors(report);
  puts("\nversion        time        data");
  printCost("original", original);
  putchar('\n');
  printCost("changed", changed);
  printf("  %.2fx as fast\n", original->seconds / changed->seconds);
  for (intptr_t i = 0; i < report->outputs.size; ++i)
    if (report->outputs.items[i].path)
      printf("%s of the changed program saved to %s\n",
             report->outputs.items[i].name, report->outputs.items[i].path);
}

void printTextReport(const Report *report) {
  if (report->comparisons)
    printChange(report);
  else
    printValues(report);
}

void printFailures(const Report *report) {
  for (intptr_t i = 0; i < report->outputs.size; ++i) {
    const Output *output = &report->outputs.items[i];
    const Comparison *c = &report->comparisons[i];
    if (!c->outside)
      continue;
    const DtypeTensor *original = outputTensor(&report->versions[0], output);
    const DtypeTensor *changed = outputTensor(&report->versions[1], output);
    fprintf(stderr,
            "dtype-run: error: %s: %" PRId64 " of %" PRId64
            " elements miss the tolerance; at worst, ",
            output->name, c->outside, dtypeTensorGetNumElements(original));
    fprintf(stderr, "%s became %s",
            spellNumber(c->worstOriginal, dtypeTensorGetKind(original)).text,
            spellNumber(c->worstChanged, dtypeTensorGetKind(changed)).text);
    if (dtypeTensorGetRank(original)) {
      fputs(" at ", stderr);
      printIndex(stderr, original, c->worst);
    }
    fputc('\n', stderr);
  }
}
