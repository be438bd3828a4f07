// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the passes share: their entry points, and the reading of options.

#ifndef DTYPE_CONVERSIONS_SUPPORT_PASS_H
#define DTYPE_CONVERSIONS_SUPPORT_PASS_H

#include "dtype-c/PassDescriptor.h"
#include "dtype-c/Passes.h"

/// Defines `mlirCreate<Name>` and `mlirRegister<Name>` for a descriptor.
#define DEFINE_PASS(Name, descriptor)                                          \
  MlirPass mlirCreate##Name(void) { return dtypePassCreate(&(descriptor)); }   \
  void mlirRegister##Name(void) { dtypePassRegister(&(descriptor)); }

/// Adds the dialect with this namespace. Needs its header from `mlir-c`.
#define ADD_DIALECT(registry, name)                                            \
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__##name##__(), registry)

/// Runs `pass`, which it takes over, on `op` as a part of `run`.
MlirLogicalResult dtypeRunNestedPass(DtypePassRun *run, MlirOperation op,
                                     MlirPass pass, const char *options);

/// Returns the index of `value` in `choices`, which ends in null. Otherwise
/// emits an error that lists the choices, and returns -1.
int dtypeOptionChoose(MlirLocation loc, const char *option, MlirStringRef value,
                      const char *const *choices);

/// Returns 1 for `true`, `1` or a bare option, 0 for `false` or `0`, and
/// otherwise -1, after an error.
int dtypeOptionFlag(MlirLocation loc, const char *option, MlirStringRef value);

/// Takes the first item off a comma-separated list. False if none is left.
bool dtypeOptionNextItem(MlirStringRef *list, MlirStringRef *item);

#endif // DTYPE_CONVERSIONS_SUPPORT_PASS_H
