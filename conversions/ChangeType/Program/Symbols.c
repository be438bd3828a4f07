// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Resolves references to symbols, within the root only: what lies outside it is
// not ours to change.

#include "conversions/ChangeType/Program/Program.h"

#include "mlir-c/Dialect/LLVM.h"

Symbol *dtypeSymbolOf(Program *program, MlirOperation op) {
  Symbol *symbol = dtypeMapGet(&program->symbols, op.ptr);
  if (!symbol) {
    symbol = NEW(program->arena, Symbol, 1);
    symbol->op = op;
    dtypeMapSet(program->arena, &program->symbols, op.ptr, symbol);
  }
  return symbol;
}

static MlirOperation lookUp(Program *program, MlirOperation scope,
                            MlirStringRef name) {
  if (mlirOperationIsNull(scope) ||
      !hasTrait(program, scope, DtypeTraitSymbolTable))
    return (MlirOperation){NULL};
  return mlirSymbolTableLookup(
      dtypeSymbolTablesGet(program->arena, &program->tables, scope), name);
}

MlirOperation dtypeResolve(Program *program, MlirOperation user,
                           MlirAttribute reference) {
  MlirOperation found = {NULL};
  // Some ops, such as `gpu.launch_func`, look beyond the nearest table.
  for (MlirOperation scope = user; mlirOperationIsNull(found) &&
                                   !mlirOperationEqual(scope, program->root);) {
    scope = parentOf(scope);
    found =
        lookUp(program, scope, mlirSymbolRefAttrGetRootReference(reference));
  }
  intptr_t depth = mlirSymbolRefAttrGetNumNestedReferences(reference);
  for (intptr_t i = 0; i < depth; ++i)
    found = lookUp(program, found,
                   mlirFlatSymbolRefAttrGetValue(
                       mlirSymbolRefAttrGetNestedReference(reference, i)));
  return found;
}

static MlirOperation findCallee(Program *program, MlirOperation call) {
  MlirOperation none = {NULL};
  MlirAttribute name = dtypeCallGetCallee(call);
  MlirOperation callee =
      mlirAttributeIsNull(name) ? none : dtypeResolve(program, call, name);
  if (mlirOperationIsNull(callee) ||
      !hasTrait(program, callee, DtypeTraitFunction))
    return none;
  MlirType signature = dtypeFunctionGetSignature(callee);
  bool matches = mlirFunctionTypeGetNumInputs(signature) == numOperands(call) &&
                 mlirFunctionTypeGetNumResults(signature) == numResults(call);
  return matches ? callee : none;
}

MlirOperation dtypeCalleeOf(Program *program, MlirOperation call) {
  if (!hasTrait(program, call, DtypeTraitCall))
    return (MlirOperation){NULL};
  MlirOperation callee = {dtypeMapGet(&program->callees, call.ptr)};
  if (!callee.ptr) {
    callee = findCallee(program, call);
    dtypeMapSet(program->arena, &program->callees, call.ptr, callee.ptr);
  }
  return callee;
}

void dtypeForEachSymbolUsed(Program *program, MlirOperation op,
                            void (*callback)(MlirOperation user,
                                             MlirOperation symbol,
                                             void *userData),
                            void *userData) {
  const OpInfo *info = infoOf(program, op);
  if (info->trusted && !(info->traits & DtypeTraitSymbolUser))
    return;
  MlirAttribute all = dtypeOperationGetInherentAttributes(op);
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(all); ++i) {
    MlirAttribute attr = mlirDictionaryAttrGetElement(all, i).attribute;
    if (mlirAttributeIsASymbolRef(attr))
      callback(op, dtypeResolve(program, op, attr), userData);
  }
}

void dtypeSetSignature(MlirOperation function, MlirType signature) {
  // `llvm.func` shows no result for `void`, but must be given one.
  intptr_t count = mlirFunctionTypeGetNumInputs(signature);
  if (isA(function, "llvm.func") && !mlirFunctionTypeGetNumResults(signature)) {
    Arena arena = {0};
    MlirContext context = mlirTypeGetContext(signature);
    MlirType none = mlirLLVMVoidTypeGet(context),
             *inputs = NEW(&arena, MlirType, count);
    for (intptr_t i = 0; i < count; ++i)
      inputs[i] = mlirFunctionTypeGetInput(signature, i);
    signature = mlirFunctionTypeGet(context, count, inputs, 1, &none);
    dtypeArenaDestroy(&arena);
  }
  dtypeFunctionSetSignature(function, signature);
}
