// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs and times a compiled version. Every call starts from the same inputs.

#include "tools/dtype-run/Version.h"

#include "conversions/Support/IR.h"
#include "tools/dtype-run/Fenced.h"
#include "tools/dtype-run/Runtime.h"
#include "tools/dtype-run/Support.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

Version compileVersion(MlirModule module, const char *entry,
                       const char *title) {
  Version version = {.title = title, .seconds = INFINITY};
  version.engine = createEngine(module);
  version.function = dtypeEngineLookup(version.engine, str(entry));
  if (!version.function)
    exit(EXIT_FAILURE);
  version.numArguments = dtypeFunctionGetNumArguments(version.function);
  version.numResults = dtypeFunctionGetNumResults(version.function);
  return version;
}

void destroyTensors(DtypeTensor **tensors, intptr_t count) {
  for (intptr_t i = 0; tensors && i < count; ++i)
    dtypeTensorDestroy(tensors[i]);
  free(tensors);
}

void destroyVersion(Version *version) {
  destroyTensors(version->arguments, version->numArguments);
  destroyTensors(version->results, version->numResults);
  dtypeEngineDestroy(version->engine);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/// Timed calls get aligned data, which a fence rules out.
static DtypeTensor *createAligned(const DtypeTensor *tensor, DtypeKind kind) {
  return checked(dtypeTensorCreateCast(tensor, kind, false));
}

static DtypeTensor **
copyInputs(const Version *version, DtypeTensor *const *inputs,
           DtypeTensor *(*copy)(const DtypeTensor *, DtypeKind)) {
  DtypeTensor **copies = ALLOCATE(DtypeTensor *, version->numArguments);
  for (intptr_t i = 0; i < version->numArguments; ++i)
    copies[i] =
        copy(inputs[i], dtypeFunctionGetArgument(version->function, i)->kind);
  return copies;
}

static DtypeTensor **call(Version *version, DtypeTensor *const *arguments) {
  DtypeTensor **results = ALLOCATE(DtypeTensor *, version->numResults);
  guardAgainstTraps(version->title);
  double start = now();
  MlirLogicalResult result =
      dtypeFunctionInvoke(version->function, version->numArguments, arguments,
                          version->numResults, results);
  version->seconds = fmin(version->seconds, now() - start);
  guardAgainstTraps(NULL);
  if (failed(result))
    exit(EXIT_FAILURE);
  return results;
}

void runVersion(Version *version, DtypeTensor *const *inputs) {
  version->arguments = copyInputs(version, inputs, createFenced);
  version->results = call(version, version->arguments);
  for (intptr_t i = 0; i < version->numResults; ++i) {
    DtypeTensor *result = version->results[i];
    if (dtypeTensorIsContiguous(result))
      continue;
    version->results[i] = createAligned(result, dtypeTensorGetKind(result));
    dtypeTensorDestroy(result);
  }
}

/// The limit on calls is for programs that leak.
static bool needsAnotherCall(uint64_t calls, uint64_t repeat, double elapsed) {
  enum { MinCalls = 3, MaxCalls = 100 };
  const double budget = 0.5;
  if (repeat)
    return calls < repeat;
  return calls < MinCalls || (calls < MaxCalls && elapsed < budget);
}

void timeVersions(Version *versions, int count, DtypeTensor *const *inputs,
                  uint64_t repeat) {
  const double tooSlowToRepeat = 2;
  if (!repeat && versions->seconds > tooSlowToRepeat)
    return;
  int saved = divertOutput(-1);
  double start = now();
  // The first call has been made.
  for (uint64_t calls = 1; needsAnotherCall(calls, repeat, now() - start);
       ++calls)
    for (Version *version = versions; version < versions + count; ++version) {
      DtypeTensor **arguments = copyInputs(version, inputs, createAligned);
      destroyTensors(call(version, arguments), version->numResults);
      destroyTensors(arguments, version->numArguments);
    }
  restoreOutput(saved);
}

static int64_t sumBytes(DtypeTensor *const *tensors, intptr_t count) {
  int64_t bytes = 0;
  for (intptr_t i = 0; i < count; ++i)
    bytes += dtypeTensorGetNumElements(tensors[i]) *
             dtypeTensorGetElementSize(tensors[i]);
  return bytes;
}

int64_t countBytes(const Version *version) {
  return sumBytes(version->arguments, version->numArguments) +
         sumBytes(version->results, version->numResults);
}

static void addOutput(Outputs *outputs, intptr_t index, bool isResult) {
  Output *output = &outputs->items[outputs->size++];
  *output = (Output){.index = index, .isResult = isResult};
  snprintf(output->name, sizeof output->name, "%s%" PRIdPTR,
           isResult ? "result" : "arg", index);
}

Outputs listOutputs(const Version *versions, int count) {
  Outputs outputs = {
      ALLOCATE(Output, versions->numResults + versions->numArguments), 0};
  for (intptr_t i = 0; i < versions->numResults; ++i)
    addOutput(&outputs, i, true);
  for (intptr_t i = 0; i < versions->numArguments; ++i) {
    bool isWritten = false;
    for (int v = 0; v < count; ++v)
      isWritten |= dtypeFunctionGetArgument(versions[v].function, i)->isWritten;
    if (isWritten)
      addOutput(&outputs, i, false);
  }
  return outputs;
}

void destroyOutputs(Outputs outputs) {
  for (intptr_t i = 0; i < outputs.size; ++i)
    free(outputs.items[i].path);
  free(outputs.items);
}

DtypeTensor *outputTensor(const Version *version, const Output *output) {
  return (output->isResult ? version->results
                           : version->arguments)[output->index];
}

const DtypeParameter *outputParameter(const Version *version,
                                      const Output *output) {
  return output->isResult
             ? dtypeFunctionGetResult(version->function, output->index)
             : dtypeFunctionGetArgument(version->function, output->index);
}
