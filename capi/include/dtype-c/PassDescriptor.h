// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Passes written in C, with options. MLIR's C API can create a pass but cannot
// give it options or register it; a descriptor gets both.

#ifndef DTYPE_C_PASSDESCRIPTOR_H
#define DTYPE_C_PASSDESCRIPTOR_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DtypePassOption {
  const char *name;
  const char *defaultValue;
  const char *description;
} DtypePassOption;

/// One execution of a pass. It is valid until the run function returns.
typedef struct DtypePassRun DtypePassRun;

/// A descriptor and all it points to must live as long as the process: its
/// address is the pass's TypeID.
typedef struct DtypePassDescriptor {
  /// The name in timing reports and IR dumps, such as "DtypePromote".
  const char *name;
  /// The name on the command line, such as "dtype-promote".
  const char *argument;
  const char *summary;
  const DtypePassOption *options;
  intptr_t numOptions;
  /// Adds the dialects that the pass may emit. May be null.
  void (*addDialects)(MlirDialectRegistry registry);
  /// May be called on several threads at once, for different ops.
  MlirLogicalResult (*run)(MlirOperation op, DtypePassRun *run);
} DtypePassDescriptor;

/// Creates the pass, with default options. The caller owns it until it is added
/// to a pass manager.
MLIR_CAPI_EXPORTED MlirPass dtypePassCreate(const DtypePassDescriptor *pass);

/// Makes the pass known to pipeline text. Safe to call twice, but, like all
/// pass registration, not from two threads at once.
MLIR_CAPI_EXPORTED void dtypePassRegister(const DtypePassDescriptor *pass);

/// Sets the options of any pass from text such as "from=f64 to=f32". The reason
/// for a failure goes to `callback`.
MLIR_CAPI_EXPORTED MlirLogicalResult
dtypePassParseOptions(MlirPass pass, MlirStringRef options,
                      MlirStringCallback callback, void *userData);

/// Returns the text of the option at `index` in the descriptor. It ends in NUL.
MLIR_CAPI_EXPORTED MlirStringRef dtypePassRunGetOption(DtypePassRun *run,
                                                       intptr_t index);

/// Runs `pipeline` on `op` as a part of the current pass, under the same
/// instrumentation. Its dialects must be among those of the descriptor.
MLIR_CAPI_EXPORTED MlirLogicalResult dtypePassRunPipeline(
    DtypePassRun *run, MlirOpPassManager pipeline, MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_C_PASSDESCRIPTOR_H
