// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Errors, memory and text. The tool ends at its first error; only the parsers,
// which are fuzzed, hand theirs back.

#ifndef DTYPE_TOOLS_DTYPE_RUN_SUPPORT_H
#define DTYPE_TOOLS_DTYPE_RUN_SUPPORT_H

#include <stdbool.h>
#include <stdio.h>

/// Prints an error and exits with status 1.
_Noreturn void fatal(const char *format, ...)
    __attribute__((format(printf, 1, 2)));

/// Returns `pointer`, unless it is null for lack of memory.
void *checked(void *pointer) __attribute__((returns_nonnull));

/// Returns zeroed memory, which the caller frees.
#define ALLOCATE(Type, count)                                                  \
  ((Type *)checked(calloc((count) + 1, sizeof(Type))))

/// Returns a new string, which the caller frees.
char *formatText(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool endsWith(const char *text, const char *suffix);

/// Why a parser failed.
typedef struct Problem {
  char text[512];
} Problem;

/// Describes the problem and returns false.
bool complain(Problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif // DTYPE_TOOLS_DTYPE_RUN_SUPPORT_H
