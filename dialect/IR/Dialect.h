// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C++ classes that TableGen generates for the dialect, and the translation
// between them and the plain structs of the rules.

#ifndef DTYPE_DIALECT_IR_DIALECT_H
#define DTYPE_DIALECT_IR_DIALECT_H

#include "dialect/Rules/Ops.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dialect.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dtype/IR/DtypeDialect.h.inc"
#include "dtype/IR/DtypeEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dtype/IR/DtypeTypes.h.inc"

namespace mlir::dtype {

/// Returns a spec of `DtypeFormNone` for a type that the ops do not take.
DtypeTypeSpec getSpec(Type type);

/// The spec must be valid.
Type getType(MLIRContext *context, const DtypeTypeSpec &spec);

/// Describes an op of the dialect. `operands` has room for each operand.
DtypeOp describe(Operation *op, DtypeTypeSpec *operands);

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;
LogicalResult verifyByRules(Operation *op);
void getEffectsByRules(Operation *op, Effects &effects);
Speculation::Speculatability getSpeculatabilityByRules(Operation *op);

/// The trait of every op. MLIR derives from it through a list of traits.
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
template <typename Op> struct Ruled : OpTrait::TraitBase<Op, Ruled> {
  static LogicalResult verifyTrait(Operation *op) { return verifyByRules(op); }
  void getEffects(Effects &effects) {
    getEffectsByRules(this->getOperation(), effects);
  }
  Speculation::Speculatability getSpeculatability() {
    return getSpeculatabilityByRules(this->getOperation());
  }
};

} // namespace mlir::dtype

#define GET_OP_CLASSES
#include "dtype/IR/DtypeOps.h.inc"

#endif // DTYPE_DIALECT_IR_DIALECT_H
