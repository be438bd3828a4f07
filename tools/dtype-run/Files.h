// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whole files in, and output files that appear complete or not at all.

#ifndef DTYPE_TOOLS_DTYPE_RUN_FILES_H
#define DTYPE_TOOLS_DTYPE_RUN_FILES_H

#include "llvm-c/Types.h"

#include <stdio.h>

/// Returns the bytes of a file, or of standard input for "-". A NUL follows
/// them.
LLVMMemoryBufferRef readFile(const char *path);

/// Opens a temporary file that `commitOutputs` will move to `path`. It is
/// removed if the tool exits before that. "-" is standard output.
FILE *openOutput(const char *path);

/// Closes all outputs and, if all were written in full, puts them in place.
void commitOutputs(void);

/// Exits if standard output has lost anything.
void flushStandardOutput(void);

#endif // DTYPE_TOOLS_DTYPE_RUN_FILES_H
