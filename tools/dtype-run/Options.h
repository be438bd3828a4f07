// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The command line.

#ifndef DTYPE_TOOLS_DTYPE_RUN_OPTIONS_H
#define DTYPE_TOOLS_DTYPE_RUN_OPTIONS_H

#include "dtype-c/Engine.h"

typedef struct Words {
  char **items;
  intptr_t size;
} Words;

typedef struct Options {
  const char *file;
  Words arguments;
  /// These three are null if they were not given.
  const char *entry, *promote, *change;
  Words outputs, libraries;
  uint64_t seed;
  /// The number of timed runs, or 0 to let the clock decide.
  uint64_t repeat;
  double rtol, atol;
  bool hasTolerance, cast, checkBounds, time, json, hex, full, emits;
  DtypeCodeFormat code;
} Options;

/// Exits after `--help` or an error.
Options parseOptions(int argc, char **argv);

void destroyOptions(Options *options);

#endif // DTYPE_TOOLS_DTYPE_RUN_OPTIONS_H
