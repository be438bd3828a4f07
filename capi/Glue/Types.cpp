// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Generic access to types, whatever their dialect.

#include "capi/Glue/Types.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

MlirStringRef dtypeTypeGetRegisteredName(MlirType type) {
  return wrap(unwrap(type).getAbstractType().getName());
}

bool dtypeTypeContains(MlirType type, bool (*matches)(MlirType)) {
  auto test = [=](Type t) { return WalkResult(failure(matches(wrap(t)))); };
  return unwrap(type).walk(test).wasInterrupted();
}

MlirType dtypeShapedTypeClone(MlirType type, MlirType element) {
  return wrap(cast<ShapedType>(unwrap(type)).clone(unwrap(element)));
}
