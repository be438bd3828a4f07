// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Registers the dialect's types, ops and interfaces.

#include "dialect/IR/Dialect.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::dtype;

#include "dtype/IR/DtypeDialect.cpp.inc"

namespace {
struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

/// Types are stored as their text, so the version is all that is left to write.
struct Bytecode : BytecodeDialectInterface {
  explicit Bytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}
  static constexpr uint64_t version = 1;

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(version);
  }
  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t found;
    if (failed(reader.readVarInt(found)))
      return nullptr;
    if (found == version)
      return std::make_unique<DialectVersion>();
    reader.emitError() << "cannot read version " << found
                       << " of the dtype dialect, only version " << version;
    return nullptr;
  }
};
} // namespace

void DtypeDialect::initialize() {
  registerTypes();
  addOperations<
#define GET_OP_LIST
#include "dtype/IR/DtypeOps.cpp.inc"
      >();
  addInterfaces<Bytecode, Inliner>();
}

Operation *DtypeDialect::materializeConstant(OpBuilder &builder,
                                             Attribute value, Type type,
                                             Location loc) {
  if (!isa<IntegerAttr, FloatAttr, DenseIntOrFPElementsAttr>(value))
    return nullptr;
  return ConstantOp::create(builder, loc, type, cast<TypedAttr>(value));
}
