// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the traits and interfaces of an op say, whatever its dialect.

#ifndef DTYPE_CAPI_GLUE_OPERATIONS_H
#define DTYPE_CAPI_GLUE_OPERATIONS_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Flags that hold for every op of one name.
enum {
  DtypeTraitRegistered = 1 << 0,
  DtypeTraitTerminator = 1 << 1,
  DtypeTraitConstant = 1 << 2,
  DtypeTraitSymbolTable = 1 << 3,
  DtypeTraitSymbolUser = 1 << 4,
  DtypeTraitFunction = 1 << 5,
  DtypeTraitCall = 1 << 6
};

unsigned dtypeOperationGetTraits(MlirOperation op);

MlirOpOperand dtypeOperationGetUse(MlirOperation op, intptr_t index);

/// Returns the last op, terminator or not, or null.
MlirOperation dtypeBlockGetLastOperation(MlirBlock block);

/// Returns the properties as a dictionary, for an unregistered op too.
MlirAttribute dtypeOperationGetInherentAttributes(MlirOperation op);

/// Runs the op's own verifiers, and none of the ops within it.
bool dtypeOperationVerifyAlone(MlirOperation op);

/// Reports each operand that a branch, or control flow between regions, passes
/// on to a value. False if the op implements neither interface.
bool dtypeOperationForEachEdge(MlirOperation op,
                               void (*callback)(MlirOpOperand from,
                                                MlirValue to, void *userData),
                               void *userData);

/// Tells whether the op, with all within it, leaves memory alone.
bool dtypeOperationIsEffectFree(MlirOperation op);

enum {
  DtypeEffectWrite = 1 << 0,
  DtypeEffectFree = 1 << 1,
  /// The op does not declare its effects.
  DtypeEffectUnknown = 1 << 2
};

/// Returns what the op itself, without the ops within it, does to `buffer`.
unsigned dtypeOperationGetEffects(MlirOperation op, MlirValue buffer);

/// Returns the symbol that a call names, or null if it is indirect.
MlirAttribute dtypeCallGetCallee(MlirOperation call);

/// The signature of any function-like op, as a builtin function type.
MlirType dtypeFunctionGetSignature(MlirOperation function);
void dtypeFunctionSetSignature(MlirOperation function, MlirType signature);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_CAPI_GLUE_OPERATIONS_H
