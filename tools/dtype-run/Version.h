// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One version of the program, the original or the changed one, and its runs.

#ifndef DTYPE_TOOLS_DTYPE_RUN_VERSION_H
#define DTYPE_TOOLS_DTYPE_RUN_VERSION_H

#include "tools/dtype-run/Options.h"

/// A result, or an argument that the function may write to.
typedef struct Output {
  /// Such as "result0" or "arg1".
  char name[32];
  /// The position among the results or the arguments.
  intptr_t index;
  bool isResult;
  /// Where to save it, or null.
  char *path;
} Output;

typedef struct Outputs {
  Output *items;
  intptr_t size;
} Outputs;

typedef struct Version {
  /// How a message calls it.
  const char *title;
  DtypeEngine *engine;
  const DtypeFunction *function;
  intptr_t numArguments, numResults;
  /// What the first call left behind. All are contiguous.
  DtypeTensor **arguments, **results;
  /// The time of the fastest call.
  double seconds;
} Version;

Version compileVersion(MlirModule module, const char *entry, const char *title);
void destroyVersion(Version *version);

/// Destroys the tensors and frees the array, which may be null.
void destroyTensors(DtypeTensor **tensors, intptr_t count);

/// Calls the function on copies of `inputs`, cast to its own kinds.
void runVersion(Version *version, DtypeTensor *const *inputs);

/// Calls the versions in turn, `repeat` times or, if that is 0, for a moment.
void timeVersions(Version *versions, int count, DtypeTensor *const *inputs,
                  uint64_t repeat);

/// Returns the bytes of the arguments and results.
int64_t countBytes(const Version *version);

/// Lists the results, then the buffers that any of the versions may write to.
Outputs listOutputs(const Version *versions, int count);
void destroyOutputs(Outputs outputs);

DtypeTensor *outputTensor(const Version *version, const Output *output);
const DtypeParameter *outputParameter(const Version *version,
                                      const Output *output);

#endif // DTYPE_TOOLS_DTYPE_RUN_VERSION_H
