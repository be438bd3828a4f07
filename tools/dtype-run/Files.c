// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Outputs stay pending until all of them are written.

#include "tools/dtype-run/Files.h"

#include "conversions/Support/OutputFile.h"
#include "tools/dtype-run/Support.h"

#include "llvm-c/Core.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

LLVMMemoryBufferRef readFile(const char *path) {
  LLVMMemoryBufferRef buffer;
  char *message;
  if (strcmp(path, "-") == 0
          ? LLVMCreateMemoryBufferWithSTDIN(&buffer, &message)
          : LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
    fatal("cannot read %s: %s", path, message);
  return buffer;
}

typedef struct Pending {
  struct Pending *next;
  char *path;
  OutputFile file;
  /// Has a descriptor of its own.
  FILE *stream;
} Pending;

static Pending *pending;

static void discardOutputs(void) {
  for (Pending *output = pending; output; output = output->next)
    dtypeOutputFileDiscard(&output->file);
}

static _Noreturn void cannotWrite(const char *path) {
  fatal("cannot write %s: %s", path, strerror(errno));
}

FILE *openOutput(const char *path) {
  if (strcmp(path, "-") == 0)
    return stdout;
  if (!pending)
    atexit(discardOutputs);
  Pending *output = ALLOCATE(Pending, 1);
  output->path = checked(strdup(path));
  output->next = pending;
  pending = output;
  if (dtypeOutputFileOpen(&output->file, path))
    output->stream = fdopen(dup(output->file.descriptor), "wb");
  if (!output->stream)
    cannotWrite(path);
  return output->stream;
}

void flushStandardOutput(void) {
  if (fflush(stdout) != 0 || ferror(stdout))
    cannotWrite("to standard output");
}

void commitOutputs(void) {
  flushStandardOutput();
  for (Pending *output = pending; output; output = output->next)
    if (ferror(output->stream) || fclose(output->stream) != 0)
      cannotWrite(output->path);
  while (pending) {
    Pending *output = pending;
    if (!dtypeOutputFileCommit(&output->file))
      cannotWrite(output->path);
    pending = output->next;
    free(output->path);
    free(output);
  }
}
