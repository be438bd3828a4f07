// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Matches the words of `-o` with the outputs, and saves those.

#include "tools/dtype-run/Save.h"

#include "conversions/Support/Types.h"
#include "tools/dtype-run/Files.h"
#include "tools/dtype-run/Npy.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void refuse(Outputs outputs, const char *word,
                             const char *reason) {
  fprintf(stderr, "dtype-run: error: -o %s: %s; the outputs are%s", word,
          reason, outputs.size ? "" : " none");
  for (intptr_t i = 0; i < outputs.size; ++i)
    fprintf(stderr, "%s %s", i ? "," : "", outputs.items[i].name);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

/// Returns the length of a leading "argN" or "resultN" before "=", or 0.
static size_t nameLength(const char *word) {
  int length = 0;
  (void)sscanf(word, "arg%*[0-9]=%n", &length);
  (void)sscanf(word, "result%*[0-9]=%n", &length);
  return length ? length - 1 : 0;
}

static void assignNamed(Outputs outputs, const char *word) {
  size_t length = nameLength(word);
  for (Output *o = outputs.items; o < outputs.items + outputs.size; ++o) {
    if (strlen(o->name) != length || memcmp(o->name, word, length) != 0)
      continue;
    if (o->path)
      refuse(outputs, word, "that output is saved already");
    o->path = formatText("%s", word + length + 1);
    return;
  }
  refuse(outputs, word, "there is no such output");
}

/// A file takes the next output that has no path, and a folder all of them.
static void assignRest(Outputs outputs, const char *word) {
  struct stat status;
  bool isFolder = endsWith(word, "/") ||
                  (stat(word, &status) == 0 && S_ISDIR(status.st_mode));
  if (!isFolder && !endsWith(word, ".npy") && access(word, F_OK) != 0)
    fatal("-o %s: name a .npy file, or end a new folder's name with /", word);
  bool isUsed = false;
  for (Output *o = outputs.items; o < outputs.items + outputs.size; ++o) {
    if (o->path || (isUsed && !isFolder))
      continue;
    o->path = isFolder ? formatText("%s%s%s.npy", word,
                                    endsWith(word, "/") ? "" : "/", o->name)
                       : formatText("%s", word);
    isUsed = true;
  }
  if (!isUsed)
    refuse(outputs, word, "no output is left for it");
}

void assignPaths(Outputs outputs, Words words) {
  for (intptr_t i = 0; i < words.size; ++i)
    if (nameLength(words.items[i]))
      assignNamed(outputs, words.items[i]);
  for (intptr_t i = 0; i < words.size; ++i)
    if (!nameLength(words.items[i]))
      assignRest(outputs, words.items[i]);
  for (Output *a = outputs.items; a < outputs.items + outputs.size; ++a)
    for (Output *b = outputs.items; b < a && a->path; ++b)
      if (b->path && strcmp(a->path, b->path) == 0)
        fatal("%s and %s cannot both be saved to %s", b->name, a->name,
              a->path);
}

void saveOutputs(Outputs outputs, Words words, const Version *version) {
  for (intptr_t i = 0; i < words.size; ++i)
    if (endsWith(words.items[i], "/") && mkdir(words.items[i], 0777) != 0 &&
        errno != EEXIST)
      fatal("cannot create %s: %s", words.items[i], strerror(errno));
  for (Output *o = outputs.items; o < outputs.items + outputs.size; ++o)
    if (o->path)
      writeNpy(
          openOutput(o->path), outputTensor(version, o),
          mlirTypeIsAComplex(elementOf(outputParameter(version, o)->type)));
}
