// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Describes the types of a function's signature as tensors.

#include "conversions/Support/Types.h"
#include "dtype-c/Dialect.h"
#include "tools/Engine/Function.h"

#include "mlir-c/Dialect/LLVM.h"

/// Returns false if there is no room for another dimension.
static bool addDimension(DtypeParameter *info, int64_t size) {
  if (info->rank == DtypeMaxRank || info->rank == DtypeUnranked)
    return false;
  info->shape[info->rank++] = size;
  return true;
}

static bool addShape(DtypeParameter *info, MlirType type) {
  if (!mlirShapedTypeHasRank(type)) {
    info->rank = DtypeUnranked;
    return true;
  }
  for (int64_t d = 0; d < mlirShapedTypeGetRank(type); ++d)
    if (!addDimension(info, mlirShapedTypeGetDimSize(type, d)))
      return false;
  return true;
}

static bool addSpec(DtypeParameter *info, const DtypeTypeSpec *spec) {
  info->kind = spec->kind;
  for (int d = 0; d < spec->rank; ++d)
    if (!addDimension(info, spec->shape[d]))
      return false;
  return dtypeKindGetSize(spec->kind) > 0;
}

/// Appends the dimensions of a scalar, a complex number, a vector or a matrix.
static bool describeValue(DtypeParameter *info, MlirType type) {
  if (mlirTypeIsAComplex(type))
    return addDimension(info, 2) &&
           describeValue(info, mlirComplexTypeGetElementType(type));
  if (mlirTypeIsAVector(type))
    return !mlirVectorTypeIsScalable(type) && addShape(info, type) &&
           describeValue(info, elementOf(type));
  DtypeTypeSpec spec = dtypeTypeGetSpec(type);
  info->isSignless = dtypeKindIsSigned(spec.kind) && mlirTypeIsAInteger(type) &&
                     mlirIntegerTypeIsSignless(type);
  return (spec.form == DtypeFormScalar || spec.form == DtypeFormVector ||
          spec.form == DtypeFormMatrix) &&
         addSpec(info, &spec);
}

static bool describeLayout(Arena *arena, Parameter *parameter, MlirType type) {
  if (!mlirTypeIsAMemRef(type))
    return true;
  MlirAttribute layout = mlirMemRefTypeGetLayout(type);
  if (mlirAttributeIsAAffineMap(layout) &&
      mlirAffineMapIsIdentity(mlirAffineMapAttrGetValue(layout)))
    return true;
  parameter->strides = NEW(arena, int64_t, DtypeMaxRank);
  return !parameter->lanes &&
         !failed(mlirMemRefTypeGetStridesAndOffset(type, parameter->strides,
                                                   &parameter->offset));
}

/// Describes a memref, or a tensor, which is lowered to a contiguous one.
static bool describeArray(Arena *arena, Parameter *parameter, MlirType type) {
  DtypeParameter *info = &parameter->info;
  if (!addShape(info, type))
    return false;
  int outerRank = info->rank;
  if (!describeValue(info, elementOf(type)))
    return false;
  if (info->rank > outerRank) {
    // In memory, LLVM pads vectors to a power of two and packs those of bits.
    int64_t lanes = parameter->lanes = info->shape[outerRank];
    if (info->rank > outerRank + 1 || (lanes & (lanes - 1)) != 0 ||
        info->kind == DtypeKindBool)
      return false;
  }
  return describeLayout(arena, parameter, type);
}

/// Describes a pointer or an image, which is lowered to a contiguous memref.
static bool describeOurBuffer(DtypeParameter *info, MlirType type) {
  enum { NumChannels = 4 };
  DtypeTypeSpec spec = dtypeTypeGetSpec(type);
  if (spec.form == DtypeFormPointer)
    return addDimension(info, spec.length) && addSpec(info, &spec);
  return addSpec(info, &spec) && addDimension(info, NumChannels);
}

static Passing describe(Arena *arena, Parameter *parameter, MlirType type) {
  if (dtypeTypeIsAPointer(type) || dtypeTypeIsAImage(type))
    return describeOurBuffer(&parameter->info, type) ? PassingBuffer
                                                     : PassingNone;
  bool isBuffer = mlirTypeIsAMemRef(type) || mlirTypeIsAUnrankedMemRef(type);
  if (!isBuffer && !mlirTypeIsATensor(type))
    return describeValue(&parameter->info, type) ? PassingValue : PassingNone;
  if (mlirTypeIsARankedTensor(type) &&
      !mlirAttributeIsNull(mlirRankedTensorTypeGetEncoding(type)))
    return PassingNone;
  if (!describeArray(arena, parameter, type))
    return PassingNone;
  return isBuffer ? PassingBuffer : PassingTensor;
}

static Parameter *describeAll(Arena *arena, MlirType signature, intptr_t count,
                              MlirType (*get)(MlirType, intptr_t)) {
  Parameter *parameters = NEW(arena, Parameter, count);
  for (intptr_t i = 0; i < count; ++i) {
    MlirType type = parameters[i].info.type = get(signature, i);
    parameters[i].passing = describe(arena, &parameters[i], type);
  }
  return parameters;
}

/// Restates the type of an `llvm.func` as a builtin one.
static MlirType builtinSignature(Arena *arena, MlirType type) {
  MlirContext context = mlirTypeGetContext(type);
  intptr_t count = mlirLLVMFunctionTypeGetNumInputs(type);
  MlirType *inputs = NEW(arena, MlirType, count);
  for (intptr_t i = 0; i < count; ++i)
    inputs[i] = mlirLLVMFunctionTypeGetInput(type, i);
  MlirType result = mlirLLVMFunctionTypeGetReturnType(type);
  bool isVoid = mlirTypeEqual(result, mlirLLVMVoidTypeGet(context));
  return mlirFunctionTypeGet(context, count, inputs, !isVoid, &result);
}

bool dtypeDescribeFunction(Arena *arena, MlirOperation op,
                           DtypeFunction *function) {
  if ((!isA(op, "func.func") && !isA(op, "llvm.func")) ||
      mlirBlockIsNull(bodyOf(op, 0)) || !isPublic(op))
    return false;
  MlirType type = mlirTypeAttrGetValue(attrOf(op, "function_type"));
  if (isA(op, "llvm.func"))
    type = builtinSignature(arena, type);
  function->name = mlirStringAttrGetValue(attrOf(op, "sym_name"));
  function->loc = locOf(op);
  function->type = type;
  function->numArguments = mlirFunctionTypeGetNumInputs(type);
  function->numResults = mlirFunctionTypeGetNumResults(type);
  function->arguments = describeAll(arena, type, function->numArguments,
                                    mlirFunctionTypeGetInput);
  function->results =
      describeAll(arena, type, function->numResults, mlirFunctionTypeGetResult);
  return true;
}

const Parameter *dtypeFindUnsupported(const DtypeFunction *function) {
  for (intptr_t i = 0; i < function->numArguments; ++i)
    if (function->arguments[i].passing == PassingNone)
      return &function->arguments[i];
  for (intptr_t i = 0; i < function->numResults; ++i)
    if (function->results[i].passing == PassingNone)
      return &function->results[i];
  return NULL;
}

intptr_t dtypeFunctionGetNumArguments(const DtypeFunction *function) {
  return function->numArguments;
}

intptr_t dtypeFunctionGetNumResults(const DtypeFunction *function) {
  return function->numResults;
}

const DtypeParameter *dtypeFunctionGetArgument(const DtypeFunction *function,
                                               intptr_t index) {
  bool exists = index >= 0 && index < function->numArguments;
  return exists ? &function->arguments[index].info : NULL;
}

const DtypeParameter *dtypeFunctionGetResult(const DtypeFunction *function,
                                             intptr_t index) {
  bool exists = index >= 0 && index < function->numResults;
  return exists ? &function->results[index].info : NULL;
}

bool dtypeParameterAccepts(const DtypeParameter *parameter,
                           const DtypeTensor *tensor) {
  DtypeKind kind = dtypeTensorGetKind(tensor);
  bool sameBits = parameter->isSignless && dtypeKindIsUnsigned(kind) &&
                  dtypeKindGetSize(kind) == dtypeKindGetSize(parameter->kind);
  if (kind != parameter->kind && !sameBits)
    return false;
  if (parameter->rank == DtypeUnranked)
    return true;
  if (parameter->rank != dtypeTensorGetRank(tensor))
    return false;
  for (int d = 0; d < parameter->rank; ++d)
    if (parameter->shape[d] != DTYPE_DYNAMIC &&
        parameter->shape[d] != dtypeTensorGetShape(tensor)[d])
      return false;
  return true;
}
