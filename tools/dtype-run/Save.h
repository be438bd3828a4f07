// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which outputs go to which .npy files.

#ifndef DTYPE_TOOLS_DTYPE_RUN_SAVE_H
#define DTYPE_TOOLS_DTYPE_RUN_SAVE_H

#include "tools/dtype-run/Version.h"

/// Gives each output the path that the `-o` words ask for, if any. Refuses a
/// word that fits no output, before the program has run.
void assignPaths(Outputs outputs, Words words);

/// Creates the folders among `words`, and writes the outputs that have a path.
void saveOutputs(Outputs outputs, Words words, const Version *version);

#endif // DTYPE_TOOLS_DTYPE_RUN_SAVE_H
