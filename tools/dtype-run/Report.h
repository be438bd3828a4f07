// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the tool prints after a run, for people or as JSON.

#ifndef DTYPE_TOOLS_DTYPE_RUN_REPORT_H
#define DTYPE_TOOLS_DTYPE_RUN_REPORT_H

#include "tools/dtype-run/Compare.h"
#include "tools/dtype-run/Version.h"

typedef struct Report {
  const Options *options;
  const char *entry;
  /// The original and, with `--change`, the changed program.
  const Version *versions;
  Outputs outputs;
  /// With `--change`, one for each output.
  Comparison *comparisons;
  bool passed;
} Report;

void printTextReport(const Report *report);
void printJsonReport(const Report *report);

/// Prints, as errors, the outputs that miss the tolerance.
void printFailures(const Report *report);

#endif // DTYPE_TOOLS_DTYPE_RUN_REPORT_H
