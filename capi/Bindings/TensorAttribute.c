// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A dense attribute holds its elements as a contiguous tensor does, except that
// a splat holds only one, and that `i1` is packed eight to a byte.

#include "dtype-c/TensorAttribute.h"

#include "capi/Glue/Attributes.h"
#include "dtype-c/Dialect.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <string.h>

/// Returns false if the attribute does not hold the tensor's elements.
static bool readElements(DtypeTensor *tensor, MlirAttribute attr) {
  char *data = dtypeTensorGetData(tensor);
  size_t size =
      dtypeTensorGetNumElements(tensor) * dtypeTensorGetElementSize(tensor);
  MlirStringRef bytes = dtypeAttributeGetBytes(attr);
  bool isBool = dtypeTensorGetKind(tensor) == DtypeKindBool;
  bool isPacked = isBool && mlirAttributeIsADenseElements(attr);
  if (bytes.length != (isPacked ? (size + 7) / 8 : size))
    return false;
  if (isBool)
    for (size_t i = 0; i < size; ++i)
      data[i] = isPacked ? bytes.data[i / 8] >> i % 8 & 1 : bytes.data[i] != 0;
  else if (size)
    memcpy(data, bytes.data, size);
  return true;
}

DtypeTensor *dtypeTensorCreateFromAttribute(MlirAttribute attr) {
  bool isDense = mlirAttributeIsADenseIntElements(attr) ||
                 mlirAttributeIsADenseFPElements(attr);
  if (!isDense && !mlirAttributeIsADenseResourceElements(attr))
    return NULL;
  MlirType type = mlirAttributeGetType(attr);
  if (!mlirShapedTypeHasRank(type) ||
      mlirShapedTypeGetRank(type) > DtypeMaxRank ||
      mlirTypeIsAShaped(mlirShapedTypeGetElementType(type)))
    return NULL;
  int rank = (int)mlirShapedTypeGetRank(type);
  int64_t shape[DtypeMaxRank];
  for (int d = 0; d < rank; ++d)
    shape[d] = mlirShapedTypeGetDimSize(type, d);

  bool isSplat = isDense && mlirDenseElementsAttrIsSplat(attr);
  DtypeTensor *stored =
      dtypeTensorCreate(dtypeTypeGetKind(type), isSplat ? 0 : rank, shape);
  DtypeTensor *tensor = stored && readElements(stored, attr)
                            ? dtypeTensorCreateBroadcast(stored, rank, shape)
                            : NULL;
  dtypeTensorDestroy(stored);
  return tensor;
}

static bool repeatsOneElement(const DtypeTensor *tensor) {
  for (int d = 0; d < dtypeTensorGetRank(tensor); ++d)
    if (dtypeTensorGetShape(tensor)[d] > 1 && dtypeTensorGetStrides(tensor)[d])
      return false;
  return dtypeTensorGetNumElements(tensor) > 0;
}

MlirAttribute dtypeTensorGetAttribute(MlirContext context,
                                      const DtypeTensor *tensor) {
  DtypeKind kind = dtypeTensorGetKind(tensor);
  MlirType element = dtypeKindGetBuiltinType(context, kind);
  MlirType type = mlirRankedTensorTypeGet(dtypeTensorGetRank(tensor),
                                          dtypeTensorGetShape(tensor), element,
                                          mlirAttributeGetNull());
  if (repeatsOneElement(tensor)) {
    DtypeBits bits = 0;
    memcpy(&bits, dtypeTensorGetData(tensor), dtypeKindGetSize(kind));
    return mlirDenseElementsAttrSplatGet(type,
                                         dtypeAttributeFromBits(element, bits));
  }
  // MLIR takes booleans as `int`.
  bool isBool = kind == DtypeKindBool;
  DtypeTensor *copy =
      dtypeTensorCreateCast(tensor, isBool ? DtypeKindI32 : kind, false);
  if (!copy)
    return mlirAttributeGetNull();
  int64_t count = dtypeTensorGetNumElements(copy);
  void *data = dtypeTensorGetData(copy);
  MlirAttribute attr = isBool ? mlirDenseElementsAttrBoolGet(type, count, data)
                              : mlirDenseElementsAttrRawBufferGet(
                                    type, count * dtypeKindGetSize(kind), data);
  dtypeTensorDestroy(copy);
  return attr;
}
