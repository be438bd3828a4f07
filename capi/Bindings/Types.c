// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The constructors and getters of the types, all by way of their specs.

#include "dtype-c/Dialect.h"

#include "capi/Glue/Dialect.h"
#include "capi/Glue/Types.h"

#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Diagnostics.h"

static MlirType refuse(MlirContext context, const char *message) {
  mlirEmitError(mlirLocationUnknownGet(context), message);
  return (MlirType){NULL};
}

MlirType dtypeTypeGet(MlirContext context, const DtypeTypeSpec *spec) {
  DtypeReason why;
  if (!dtypeSpecVerify(spec, &why))
    return refuse(context, why.text);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__dtype__(), context);
  return dtypeTypeGetUnchecked(context, spec);
}

static MlirType getIfValid(MlirContext context, const DtypeTypeSpec *spec) {
  return dtypeSpecVerify(spec, NULL) ? dtypeTypeGetUnchecked(context, spec)
                                     : (MlirType){NULL};
}

MlirType dtypeKindGetBuiltinType(MlirContext context, DtypeKind kind) {
  return getIfValid(context,
                    &(DtypeTypeSpec){DtypeFormScalar, kind, .builtin = true});
}

DtypeKind dtypeTypeGetKind(MlirType type) {
  while (mlirTypeIsAShaped(type))
    type = mlirShapedTypeGetElementType(type);
  return dtypeTypeGetSpec(type).kind;
}

MlirType dtypeTypeWithKind(MlirType type, DtypeKind kind) {
  if (mlirTypeIsAShaped(type)) {
    MlirType element =
        dtypeTypeWithKind(mlirShapedTypeGetElementType(type), kind);
    return mlirTypeIsNull(element) ? element
                                   : dtypeShapedTypeClone(type, element);
  }
  DtypeTypeSpec spec = dtypeTypeGetSpec(type);
  if (spec.kind == DtypeKindUnknown)
    return (MlirType){NULL};
  if (spec.kind == kind)
    return type;
  spec.kind = kind;
  return getIfValid(mlirTypeGetContext(type), &spec);
}

static bool hasTypeId(MlirType type, MlirTypeID id) {
  return mlirTypeIDEqual(mlirTypeGetTypeID(type), id);
}

bool dtypeTypeIsAScalar(MlirType type) {
  return hasTypeId(type, dtypeScalarTypeGetTypeID());
}

MlirType dtypeScalarTypeGet(MlirContext context, DtypeKind kind) {
  return dtypeTypeGet(context, &(DtypeTypeSpec){DtypeFormScalar, .kind = kind});
}

bool dtypeTypeIsAVector(MlirType type) {
  return hasTypeId(type, dtypeVectorTypeGetTypeID());
}

MlirType dtypeVectorTypeGet(MlirContext context, DtypeKind kind,
                            int64_t lanes) {
  DtypeTypeSpec spec = {DtypeFormVector, kind, .rank = 1, .shape = {lanes}};
  return dtypeTypeGet(context, &spec);
}

int64_t dtypeVectorTypeGetLanes(MlirType type) {
  return dtypeTypeGetSpec(type).shape[0];
}

bool dtypeTypeIsAMatrix(MlirType type) {
  return hasTypeId(type, dtypeMatrixTypeGetTypeID());
}

MlirType dtypeMatrixTypeGet(MlirContext context, DtypeKind kind,
                            int64_t columns, int64_t rows) {
  DtypeTypeSpec spec = {DtypeFormMatrix, kind, 2, .shape = {columns, rows}};
  return dtypeTypeGet(context, &spec);
}

int64_t dtypeMatrixTypeGetColumns(MlirType type) {
  return dtypeTypeGetSpec(type).shape[0];
}

int64_t dtypeMatrixTypeGetRows(MlirType type) {
  return dtypeTypeGetSpec(type).shape[1];
}

bool dtypeTypeIsAPointer(MlirType type) {
  return hasTypeId(type, dtypePointerTypeGetTypeID());
}

MlirType dtypePointerTypeGet(MlirType element, DtypeAddressSpace space,
                             int64_t length, int64_t lanes) {
  MlirContext context = mlirTypeGetContext(element);
  DtypeTypeSpec spec = dtypeTypeGetSpec(element);
  if (spec.form != (spec.rank ? DtypeFormVector : DtypeFormScalar))
    return refuse(context, "a pointer must point to scalars or vectors");
  spec.form = DtypeFormPointer;
  spec.space = space;
  spec.length = length;
  spec.lanes = lanes;
  return dtypeTypeGet(context, &spec);
}

MlirType dtypePointerTypeGetElementType(MlirType type) {
  DtypeTypeSpec spec = dtypeTypeGetSpec(type);
  spec.form = spec.rank ? DtypeFormVector : DtypeFormScalar;
  return dtypeTypeGetUnchecked(mlirTypeGetContext(type), &spec);
}

DtypeAddressSpace dtypePointerTypeGetAddressSpace(MlirType type) {
  return dtypeTypeGetSpec(type).space;
}

int64_t dtypePointerTypeGetLength(MlirType type) {
  return dtypeTypeGetSpec(type).length;
}

int64_t dtypePointerTypeGetLanes(MlirType type) {
  return dtypeTypeGetSpec(type).lanes;
}

bool dtypeTypeIsAImage(MlirType type) {
  return hasTypeId(type, dtypeImageTypeGetTypeID());
}

MlirType dtypeImageTypeGet(MlirContext context, DtypeKind kind, int64_t height,
                           int64_t width) {
  DtypeTypeSpec spec = {DtypeFormImage, kind, 2, .shape = {height, width}};
  return dtypeTypeGet(context, &spec);
}

int64_t dtypeImageTypeGetHeight(MlirType type) {
  return dtypeTypeGetSpec(type).shape[0];
}

int64_t dtypeImageTypeGetWidth(MlirType type) {
  return dtypeTypeGetSpec(type).shape[1];
}

bool dtypeTypeIsAUnknown(MlirType type) {
  return hasTypeId(type, dtypeUnknownTypeGetTypeID());
}

MlirType dtypeUnknownTypeGet(MlirContext context) {
  return dtypeTypeGet(context, &(DtypeTypeSpec){.form = DtypeFormUnknown});
}
