// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What surrounds the compiled program: the libraries that it calls, and a
// message instead of a crash when it traps.

#ifndef DTYPE_TOOLS_DTYPE_RUN_RUNTIME_H
#define DTYPE_TOOLS_DTYPE_RUN_RUNTIME_H

#include "tools/dtype-run/Options.h"

/// Loads the user's libraries, so that the engine finds their symbols.
void loadLibraries(Words paths);

/// Compiles `module`, after giving its assertions their locations.
DtypeEngine *createEngine(MlirModule module);

/// Until it is called with null, a trap ends the tool with a message that
/// blames `program`.
void guardAgainstTraps(const char *program);

/// Has what the program prints go to the file descriptor `target`, or nowhere
/// if that is negative. Returns what `restoreOutput` needs to undo it.
int divertOutput(int target);
void restoreOutput(int saved);

#endif // DTYPE_TOOLS_DTYPE_RUN_RUNTIME_H
