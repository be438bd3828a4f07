// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns the words of the command line into the function's arguments.

#ifndef DTYPE_TOOLS_DTYPE_RUN_ARGUMENTS_H
#define DTYPE_TOOLS_DTYPE_RUN_ARGUMENTS_H

#include "tools/dtype-run/Options.h"

/// Returns a tensor for each argument. The caller frees them and the array.
DtypeTensor **createInputs(const DtypeFunction *function, const char *name,
                           const Options *options);

#endif // DTYPE_TOOLS_DTYPE_RUN_ARGUMENTS_H
