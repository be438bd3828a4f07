// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Errors, memory and text.

#include "tools/dtype-run/Support.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fputs("dtype-run: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void *checked(void *pointer) {
  if (!pointer)
    fatal("out of memory");
  return pointer;
}

char *formatText(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : text);
}

bool endsWith(const char *text, const char *suffix) {
  size_t length = strlen(text), tail = strlen(suffix);
  return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool complain(Problem *problem, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem->text, sizeof problem->text, format, arguments);
  va_end(arguments);
  return false;
}
