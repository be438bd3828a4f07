// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An output is written beside its target and then renamed, which is atomic.

#include "tools/dtype-run/Files.h"

#include "tools/dtype-run/Support.h"

#include "llvm-c/Core.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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
  FILE *file;
  char *path;
  /// Null for a device or a pipe, which is written directly.
  char *temporary;
} Pending;

static Pending *pending;

static void removeTemporaries(void) {
  for (Pending *output = pending; output; output = output->next)
    if (output->temporary)
      unlink(output->temporary);
}

static _Noreturn void cannotWrite(const char *path) {
  fatal("cannot write %s: %s", path, strerror(errno));
}

static mode_t modeOfNewFile(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

FILE *openOutput(const char *path) {
  if (strcmp(path, "-") == 0)
    return stdout;
  if (!pending)
    atexit(removeTemporaries);
  Pending *output = ALLOCATE(Pending, 1);
  output->next = pending;
  pending = output;

  struct stat old;
  bool exists = stat(path, &old) == 0;
  bool isSpecial = exists && !S_ISREG(old.st_mode);
  // A symbolic link stays, and the file behind it is replaced.
  output->path = exists && !isSpecial ? realpath(path, NULL) : strdup(path);
  if (!output->path || (exists && access(path, W_OK) != 0))
    cannotWrite(path);
  if (isSpecial) {
    output->file = fopen(path, "wb");
  } else {
    output->temporary = formatText("%s.XXXXXX", output->path);
    int descriptor = mkstemp(output->temporary);
    if (descriptor >= 0 &&
        fchmod(descriptor, exists ? old.st_mode & 0777 : modeOfNewFile()) == 0)
      output->file = fdopen(descriptor, "wb");
  }
  if (!output->file)
    cannotWrite(path);
  return output->file;
}

void flushStandardOutput(void) {
  if (fflush(stdout) != 0 || ferror(stdout))
    cannotWrite("to standard output");
}

void commitOutputs(void) {
  flushStandardOutput();
  for (Pending *output = pending; output; output = output->next)
    if (ferror(output->file) || fclose(output->file) != 0)
      cannotWrite(output->path);
  while (pending) {
    Pending *output = pending;
    if (output->temporary && rename(output->temporary, output->path) != 0)
      cannotWrite(output->path);
    pending = output->next;
    free(output->temporary);
    free(output->path);
    free(output);
  }
}
