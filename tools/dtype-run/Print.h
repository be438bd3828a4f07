// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Prints contiguous tensors as the nested lists that literals are.

#ifndef DTYPE_TOOLS_DTYPE_RUN_PRINT_H
#define DTYPE_TOOLS_DTYPE_RUN_PRINT_H

#include "tools/dtype-run/Options.h"

#include <stdio.h>

/// Tells whether a tensor is too large to be printed whole without `--full`.
bool isElided(const DtypeTensor *tensor, const Options *options);

/// Prints to standard output, in the style that `options` choose.
void printTensor(const DtypeTensor *tensor, const Options *options);

/// JSON has no numbers for NaN and infinity, so there they are strings.
void printValue(long double value, DtypeKind kind, bool isJson);

/// Prints the index of the element at `position` in row-major order.
void printIndex(FILE *file, const DtypeTensor *tensor, int64_t position);

#endif // DTYPE_TOOLS_DTYPE_RUN_PRINT_H
