// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Forwards to the traits and interfaces of ops.

#include "capi/Glue/Operations.h"

#include "mlir/CAPI/IR.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

unsigned dtypeOperationGetTraits(MlirOperation op) {
  Operation *o = unwrap(op);
  return DtypeTraitRegistered * o->isRegistered() |
         DtypeTraitTerminator * o->hasTrait<OpTrait::IsTerminator>() |
         DtypeTraitConstant * o->hasTrait<OpTrait::ConstantLike>() |
         DtypeTraitSymbolTable * o->hasTrait<OpTrait::SymbolTable>() |
         DtypeTraitSymbolUser * isa<SymbolUserOpInterface>(o) |
         DtypeTraitFunction * isa<FunctionOpInterface>(o) |
         DtypeTraitCall * isa<CallOpInterface>(o);
}

MlirOpOperand dtypeOperationGetUse(MlirOperation op, intptr_t index) {
  return wrap(&unwrap(op)->getOpOperand(index));
}

MlirOperation dtypeBlockGetLastOperation(MlirBlock block) {
  return wrap(unwrap(block)->empty() ? nullptr : &unwrap(block)->back());
}

MlirAttribute dtypeOperationGetInherentAttributes(MlirOperation op) {
  Operation *o = unwrap(op);
  NamedAttrList attrs;
  if (o->isRegistered())
    o->getName().populateInherentAttrs(o, attrs);
  else
    attrs = dyn_cast_or_null<DictionaryAttr>(o->getPropertiesAsAttribute());
  return wrap(attrs.getDictionary(o->getContext()));
}

bool dtypeOperationVerifyAlone(MlirOperation op) {
  Operation *o = unwrap(op);
  return succeeded(o->getName().verifyInvariants(o)) &&
         succeeded(o->getName().verifyRegionInvariants(o));
}

bool dtypeOperationForEachEdge(MlirOperation op,
                               void (*callback)(MlirOpOperand from,
                                                MlirValue to, void *userData),
                               void *userData) {
  if (auto branch = dyn_cast<BranchOpInterface>(unwrap(op))) {
    for (OpOperand &use : branch->getOpOperands())
      if (auto to = branch.getSuccessorBlockArgument(use.getOperandNumber()))
        callback(wrap(&use), wrap(Value(*to)), userData);
    return true;
  }
  auto regions = dyn_cast<RegionBranchOpInterface>(unwrap(op));
  RegionBranchSuccessorMapping mapping;
  if (regions)
    regions.getSuccessorOperandInputMapping(mapping);
  for (auto &[use, values] : mapping)
    for (Value to : values)
      callback(wrap(use), wrap(to), userData);
  return bool(regions);
}

bool dtypeOperationIsEffectFree(MlirOperation op) {
  return isMemoryEffectFree(unwrap(op));
}

unsigned dtypeOperationGetEffects(MlirOperation op, MlirValue buffer) {
  Operation *o = unwrap(op);
  return DtypeEffectWrite * hasEffect<MemoryEffects::Write>(o, unwrap(buffer)) |
         DtypeEffectFree * hasEffect<MemoryEffects::Free>(o, unwrap(buffer)) |
         DtypeEffectUnknown * hasUnknownEffects(o);
}

MlirAttribute dtypeCallGetCallee(MlirOperation call) {
  return wrap(dyn_cast_if_present<SymbolRefAttr>(
      cast<CallOpInterface>(unwrap(call)).getCallableForCallee()));
}

MlirType dtypeFunctionGetSignature(MlirOperation function) {
  auto f = cast<FunctionOpInterface>(unwrap(function));
  return wrap(FunctionType::get(f.getContext(), f.getArgumentTypes(),
                                f.getResultTypes()));
}

void dtypeFunctionSetSignature(MlirOperation function, MlirType signature) {
  auto f = cast<FunctionOpInterface>(unwrap(function));
  auto type = cast<FunctionType>(unwrap(signature));
  f.setFunctionTypeAttr(
      TypeAttr::get(f.cloneTypeWith(type.getInputs(), type.getResults())));
}
