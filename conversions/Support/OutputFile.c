// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An output is written beside its target and then renamed, which is atomic and
// leaves a mapping of the old file intact. `llvm::writeToOutput` does the like,
// but it replaces links and pipes, and keeps a file whose writes have failed.

#include "conversions/Support/OutputFile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// Tells whether `file` is open as standard output or error, as /dev/stdout is.
static bool isStandardStream(const struct stat *file) {
  struct stat stream;
  for (int i = STDOUT_FILENO; i <= STDERR_FILENO; ++i)
    if (fstat(i, &stream) == 0 && stream.st_dev == file->st_dev &&
        stream.st_ino == file->st_ino)
      return true;
  return false;
}

static bool createTemporary(OutputFile *file, mode_t mode) {
  const char *slash = strrchr(file->target, '/');
  int folder = slash ? slash + 1 - file->target : 0;
  for (unsigned attempt = 0;; ++attempt) {
    char *name;
    if (asprintf(&name, "%.*s.dtype-%d-%u", folder, file->target, getpid(),
                 attempt) < 0)
      return false;
    file->descriptor =
        open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file->descriptor >= 0) {
      file->temporary = name;
      return true;
    }
    free(name);
    if (errno != EEXIST)
      return false;
  }
}

bool dtypeOutputFileOpen(OutputFile *file, const char *path) {
  *file = (OutputFile){.descriptor = -1};
  struct stat old;
  bool isNew = lstat(path, &old) != 0 && errno == ENOENT;
  if (isNew)
    file->target = strdup(path);
  else if (stat(path, &old) == 0 && S_ISREG(old.st_mode) &&
           !isStandardStream(&old))
    file->target = realpath(path, NULL); // A link stays a link.

  if (!file->target) {
    file->descriptor =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return file->descriptor >= 0;
  }
  if (isNew ? createTemporary(file, 0666)
            : access(path, W_OK) == 0 && createTemporary(file, 0600) &&
                  fchmod(file->descriptor, old.st_mode & 0777) == 0)
    return true;
  dtypeOutputFileDiscard(file);
  return false;
}

bool dtypeOutputFileCommit(OutputFile *file) {
  bool ok = close(file->descriptor) == 0 &&
            (!file->temporary || rename(file->temporary, file->target) == 0);
  file->descriptor = -1;
  if (ok) {
    free(file->temporary);
    file->temporary = NULL;
  }
  dtypeOutputFileDiscard(file);
  return ok;
}

void dtypeOutputFileDiscard(OutputFile *file) {
  int reason = errno;
  if (file->descriptor >= 0)
    close(file->descriptor);
  if (file->temporary)
    unlink(file->temporary);
  free(file->temporary);
  free(file->target);
  *file = (OutputFile){.descriptor = -1};
  errno = reason;
}

bool dtypeWriteFile(const char *path, const char *text) {
  OutputFile file;
  if (!dtypeOutputFileOpen(&file, path))
    return false;
  if (dprintf(file.descriptor, "%s", text) >= 0)
    return dtypeOutputFileCommit(&file);
  dtypeOutputFileDiscard(&file);
  return false;
}
