// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the user's program, and prepares its versions for the engine.

#ifndef DTYPE_TOOLS_DTYPE_RUN_PROGRAM_H
#define DTYPE_TOOLS_DTYPE_RUN_PROGRAM_H

#include "tools/dtype-run/Options.h"

/// Returns a context with every dialect, whose diagnostics are printed.
MlirContext createContext(void);

/// Reads, verifies and promotes the program.
MlirModule loadProgram(MlirContext context, const Options *options);

/// Returns the name of the function to call, and makes that function public.
/// `name` is the user's choice, or null.
const char *chooseEntry(MlirModule module, const char *name);

/// Returns a copy after `--dtype-change-type` with these options.
MlirModule createChanged(MlirModule module, const char *passOptions);

/// Hides all but `entry`, so that only what it needs is compiled, and adds the
/// checks that `options` ask for.
void isolateEntry(MlirModule module, const char *entry, const Options *options);

#endif // DTYPE_TOOLS_DTYPE_RUN_PROGRAM_H
