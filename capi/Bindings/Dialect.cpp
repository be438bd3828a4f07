// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Binds the dialect to C. Types cross as specs; Types.c does the rest.

#include "dtype-c/Dialect.h"

#include "capi/Glue/Dialect.h"
#include "dialect/IR/Dialect.h"

#include "mlir/CAPI/Registration.h"

using namespace mlir::dtype;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Dtype, dtype, DtypeDialect)

MlirTypeID dtypeScalarTypeGetTypeID() { return wrap(ScalarType::getTypeID()); }
MlirTypeID dtypeVectorTypeGetTypeID() { return wrap(VectorType::getTypeID()); }
MlirTypeID dtypeMatrixTypeGetTypeID() { return wrap(MatrixType::getTypeID()); }
MlirTypeID dtypeImageTypeGetTypeID() { return wrap(ImageType::getTypeID()); }
MlirTypeID dtypePointerTypeGetTypeID() {
  return wrap(PointerType::getTypeID());
}
MlirTypeID dtypeUnknownTypeGetTypeID() {
  return wrap(UnknownType::getTypeID());
}

DtypeTypeSpec dtypeTypeGetSpec(MlirType type) { return getSpec(unwrap(type)); }

MlirType dtypeTypeGetUnchecked(MlirContext context, const DtypeTypeSpec *spec) {
  return wrap(getType(unwrap(context), *spec));
}

DtypeOp dtypeOperationDescribe(MlirOperation op, DtypeTypeSpec *operands) {
  return describe(unwrap(op), operands);
}
