// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Functions, the symbol tables that name them, and other traits of ops.

#ifndef DTYPE_CONVERSIONS_SUPPORT_SYMBOLS_H
#define DTYPE_CONVERSIONS_SUPPORT_SYMBOLS_H

#include "capi/Glue/Operations.h"
#include "conversions/Support/IR.h"
#include "conversions/Support/Map.h"

static inline bool isRegistered(MlirOperation op) {
  return dtypeOperationGetTraits(op) & DtypeTraitRegistered;
}

static inline bool isSymbolTable(MlirOperation op) {
  return dtypeOperationGetTraits(op) & DtypeTraitSymbolTable;
}

/// Returns the type of a function-like op, and null for any other op.
static inline MlirType signatureOf(MlirOperation op) {
  return mlirOperationGetNumRegions(op) > 0 &&
                 (dtypeOperationGetTraits(op) & DtypeTraitFunction)
             ? dtypeFunctionGetSignature(op)
             : (MlirType){NULL};
}

/// Counts through the arguments of a function type, and then its results.
static inline MlirType parameterOf(MlirType signature, intptr_t index) {
  intptr_t inputs = mlirFunctionTypeGetNumInputs(signature);
  return index < inputs ? mlirFunctionTypeGetInput(signature, index)
                        : mlirFunctionTypeGetResult(signature, index - inputs);
}

/// Returns the nearest op around `op` that is a symbol table, or null.
MlirOperation dtypeFindSymbolTable(MlirOperation op);

/// Builds each table once, since that takes a walk. It starts out zeroed.
typedef struct SymbolTables {
  Map byOwner;
  LIST(MlirSymbolTable) all;
} SymbolTables;

MlirSymbolTable dtypeSymbolTablesGet(Arena *arena, SymbolTables *tables,
                                     MlirOperation owner);
void dtypeSymbolTablesDestroy(SymbolTables *tables);

#endif // DTYPE_CONVERSIONS_SUPPORT_SYMBOLS_H
