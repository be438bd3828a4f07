// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads each argument as a file or a literal, and holds it against its type.
// Every refusal shows the signature.

#include "tools/dtype-run/Arguments.h"

#include "tools/dtype-run/Diagnostics.h"
#include "tools/dtype-run/Files.h"
#include "tools/dtype-run/Literal.h"
#include "tools/dtype-run/Npy.h"
#include "tools/dtype-run/Numbers.h"
#include "tools/dtype-run/Random.h"

#include "llvm-c/Core.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/// Follows an error.
static _Noreturn void showSignature(const DtypeFunction *function,
                                    const char *name) {
  fprintf(stderr, "  @%s(", name);
  const DtypeParameter *parameter;
  for (intptr_t i = 0; (parameter = dtypeFunctionGetArgument(function, i));
       ++i) {
    fprintf(stderr, "%sarg%" PRIdPTR ": ", i ? ", " : "", i);
    mlirTypePrint(parameter->type, writePiece, stderr);
  }
  fputc(')', stderr);
  for (intptr_t i = 0; (parameter = dtypeFunctionGetResult(function, i)); ++i) {
    fputs(i ? ", " : " -> ", stderr);
    mlirTypePrint(parameter->type, writePiece, stderr);
  }
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

/// No literal has a slash, so `<(command)` works as well.
static bool isFile(const char *word) {
  return endsWith(word, ".npy") || endsWith(word, ".npz") || strchr(word, '/');
}

/// Takes `tensor` over, and returns it in `kind`.
static DtypeTensor *withKind(DtypeTensor *tensor, DtypeKind kind) {
  if (dtypeTensorGetKind(tensor) == kind)
    return tensor;
  DtypeTensor *result = checked(dtypeTensorCreateCast(tensor, kind, false));
  dtypeTensorDestroy(tensor);
  return result;
}

static DtypeTensor *loadNpy(const char *path, DtypeKind kind, bool cast,
                            Problem *problem) {
  LLVMMemoryBufferRef file = readFile(path);
  DtypeTensor *tensor = parseNpy(LLVMGetBufferStart(file),
                                 LLVMGetBufferSize(file), kind, problem);
  LLVMDisposeMemoryBuffer(file);
  return tensor && cast ? withKind(tensor, kind) : tensor;
}

static bool conforms(const DtypeTensor *tensor, const DtypeParameter *parameter,
                     Problem *problem) {
  DtypeParameter anyKind = *parameter;
  anyKind.kind = dtypeTensorGetKind(tensor);
  return dtypeParameterAccepts(parameter, tensor) ||
         complain(problem, "expected %.200s, but got %.200s%s",
                  spellShape(parameter->rank, parameter->shape, parameter->kind)
                      .text,
                  spellTensorType(tensor).text,
                  dtypeParameterAccepts(&anyKind, tensor)
                      ? "; --cast converts it"
                      : "");
}

static DtypeTensor *createInput(const DtypeParameter *parameter, intptr_t index,
                                const Options *options, Problem *problem) {
  const char *word = options->arguments.items[index];
  DtypeTensor *tensor =
      isFile(word) ? loadNpy(word, parameter->kind, options->cast, problem)
                   : parseLiteral(word, parameter,
                                  deriveSeed(options->seed, index), problem);
  // Unsigned data for a signless integer is signed to a changed version, too.
  if (tensor && conforms(tensor, parameter, problem))
    return withKind(tensor, parameter->kind);
  dtypeTensorDestroy(tensor);
  return NULL;
}

DtypeTensor **createInputs(const DtypeFunction *function, const char *name,
                           const Options *options) {
  intptr_t count = dtypeFunctionGetNumArguments(function);
  if (options->arguments.size != count) {
    fprintf(stderr,
            "dtype-run: error: @%s takes %" PRIdPTR
            " argument%s, but got %" PRIdPTR "\n",
            name, count, count == 1 ? "" : "s", options->arguments.size);
    showSignature(function, name);
  }
  DtypeTensor **inputs = ALLOCATE(DtypeTensor *, count);
  for (intptr_t i = 0; i < count; ++i) {
    Problem problem;
    inputs[i] = createInput(dtypeFunctionGetArgument(function, i), i, options,
                            &problem);
    if (inputs[i])
      continue;
    const char *word = options->arguments.items[i];
    fprintf(stderr, "dtype-run: error: arg%" PRIdPTR ": %s%s%s\n", i,
            isFile(word) ? word : "", isFile(word) ? ": " : "", problem.text);
    showSignature(function, name);
  }
  return inputs;
}
