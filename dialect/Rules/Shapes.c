// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The shape of the result of each op, or the reason that it has none. No
// lattice has a say here, so the verifier can check all of it.

#include "dialect/Rules/Shapes.h"

#include <inttypes.h>

static DtypeTypeSpec valueAt(const DtypeOp *op, size_t operand) {
  return dtypeSpecLoaded(&op->operands[operand]);
}

static bool inferElementwise(const DtypeOp *op, DtypeTypeSpec *result,
                             DtypeReason *why) {
  *result = valueAt(op, 0);
  for (size_t i = 1; i < op->numOperands; ++i) {
    DtypeTypeSpec operand = valueAt(op, i);
    if (!dtypeSpecBroadcast(result, &operand, why))
      return false;
  }
  return op->code != DtypeOpCmp || result->form != DtypeFormImage ||
         dtypeRefuse(why, "cannot compare images: no image holds bool");
}

static bool inferBitcast(const DtypeOp *op, DtypeTypeSpec *result,
                         DtypeReason *why) {
  DtypeTypeSpec from = valueAt(op, 0);
  *result = op->result;
  if (!dtypeSpecIsValue(result))
    return dtypeRefuse(why, "must give a scalar, vector, matrix or tensor");
  if (from.kind == DtypeKindBool || result->kind == DtypeKindBool)
    return dtypeRefuse(why,
                       "cannot reinterpret bool, whose bits are not defined");
  int64_t fromBits = 8 * dtypeKindGetSize(from.kind);
  int64_t toBits = 8 * dtypeKindGetSize(result->kind);
  if (!dtypeSpecSameShape(&from, result)) {
    if (from.form == DtypeFormTensor || result->form == DtypeFormTensor ||
        from.rank > 1 || result->rank > 1 ||
        __builtin_mul_overflow(fromBits, dtypeSpecCount(&from), &fromBits) ||
        __builtin_mul_overflow(toBits, dtypeSpecCount(result), &toBits))
      return dtypeRefuse(why, "cannot reinterpret %s as %s",
                         dtypeSpecPhrase(&from).text,
                         dtypeSpecPhrase(result).text);
  }
  return fromBits == toBits ||
         dtypeRefuse(why, "cannot reinterpret %" PRId64 " bits as %" PRId64,
                     fromBits, toBits);
}

/// Sets the form of a vector or matrix whose rank has changed.
static void fitFormToRank(DtypeTypeSpec *type) {
  if (type->rank == 0)
    *type = dtypeSpecScalar(type);
  else if (type->form == DtypeFormMatrix && type->rank == 1)
    type->form = DtypeFormVector;
}

static bool inferReduce(const DtypeOp *op, DtypeTypeSpec *result,
                        DtypeReason *why) {
  DtypeTypeSpec from = *result = valueAt(op, 0);
  for (size_t i = 0; i < op->numIndices; ++i)
    if (op->indices[i] <= (i ? op->indices[i - 1] : -1) ||
        op->indices[i] >= from.rank)
      return dtypeRefuse(why, "axes must ascend and lie below the rank, %d",
                         from.rank);
  result->rank = 0;
  for (int axis = 0; axis < from.rank; ++axis)
    if (!dtypeOpReduces(op, axis))
      result->shape[result->rank++] = from.shape[axis];
  if (from.form != DtypeFormTensor || op->numIndices == 0)
    fitFormToRank(result);
  return true;
}

static void transpose(DtypeTypeSpec *type) {
  if (type->rank != 2)
    return;
  int64_t first = type->shape[0];
  type->shape[0] = type->shape[1];
  type->shape[1] = first;
}

static DtypeTypeSpec batchOf(DtypeTypeSpec type) {
  type.rank = type.rank > 2 ? type.rank - 2 : 0;
  type.form = DtypeFormTensor;
  return type;
}

/// NumPy's rule, on sizes that are in the order rows, columns.
static bool multiplyShapes(const DtypeTypeSpec *a, const DtypeTypeSpec *b,
                           DtypeTypeSpec *result) {
  bool tensors = a->form == DtypeFormTensor;
  if (a->rank == 0 || b->rank == 0 || tensors != (b->form == DtypeFormTensor) ||
      (!tensors && (a->rank > 2 || b->rank > 2)) ||
      !dtypeSizesAgree(a->shape[a->rank - 1],
                       b->shape[b->rank > 1 ? b->rank - 2 : 0]))
    return false;
  DtypeTypeSpec otherBatch = batchOf(*b);
  *result = batchOf(*a);
  if (!dtypeSpecBroadcast(result, &otherBatch, NULL))
    return false;
  if (a->rank > 1)
    result->shape[result->rank++] = a->shape[a->rank - 2];
  if (b->rank > 1)
    result->shape[result->rank++] = b->shape[b->rank - 1];
  return true;
}

static bool inferMatmul(const DtypeOp *op, DtypeTypeSpec *result,
                        DtypeReason *why) {
  DtypeTypeSpec a = valueAt(op, 0), b = valueAt(op, 1);
  bool columns = dtypeOpIsColumnMajor(op);
  DtypeTypeSpec left = a, right = b;
  if (columns) {
    transpose(&left);
    transpose(&right);
  }
  if (!multiplyShapes(&left, &right, result))
    return dtypeRefuse(why, "cannot multiply %s by %s",
                       dtypeSpecPhrase(&a).text, dtypeSpecPhrase(&b).text);
  if (a.form == DtypeFormTensor)
    return true;
  if (columns && a.rank + b.rank == 4 && a.form != b.form)
    return dtypeRefuse(why, "cannot multiply a matrix, which is indexed by "
                            "column, and a vector that is indexed by row");
  if (columns)
    transpose(result);
  result->form = columns ? DtypeFormMatrix : DtypeFormVector;
  result->builtin = !columns && (a.builtin || b.builtin);
  fitFormToRank(result);
  return true;
}

/// With no declared result, scalars and vectors are joined end to end, but
/// vectors of floats that all have the same lanes are the columns of a matrix.
static bool guessConstruct(const DtypeOp *op, int64_t count,
                           DtypeTypeSpec *result, DtypeReason *why) {
  DtypeTypeSpec first = valueAt(op, 0);
  bool columns = op->numOperands > 1 && first.rank == 1, builtin = true;
  for (size_t i = 0; i < op->numOperands; ++i) {
    DtypeTypeSpec part = valueAt(op, i);
    columns &= dtypeKindIsFloat(part.kind) && dtypeSpecSameShape(&part, &first);
    builtin &= part.builtin;
  }
  *result = (DtypeTypeSpec){
      DtypeFormVector, first.kind, 1, {count}, .builtin = builtin};
  if (columns)
    *result = (DtypeTypeSpec){DtypeFormMatrix, first.kind, .rank = 2,
                              .shape = {op->numOperands, first.shape[0]}};
  return dtypeSpecVerify(result, why);
}

static bool inferConstruct(const DtypeOp *op, DtypeTypeSpec *result,
                           DtypeReason *why) {
  if (op->numOperands == 0)
    return dtypeRefuse(why, "needs at least one operand");
  *result = op->result;
  bool known = result->form != DtypeFormUnknown;
  if (known && (!dtypeSpecIsValue(result) || !dtypeSpecIsStatic(result)))
    return dtypeRefuse(why, "must give a value of a static shape");
  int64_t count = 0, run = result->rank ? result->shape[result->rank - 1] : 1;
  for (size_t i = 0; i < op->numOperands; ++i) {
    DtypeTypeSpec part = valueAt(op, i);
    int64_t lanes = dtypeSpecCount(&part);
    if (part.form != DtypeFormScalar &&
        (part.form != DtypeFormVector || part.rank != 1 || lanes > INT32_MAX ||
         result->form == DtypeFormTensor))
      return dtypeRefuse(why, "cannot use %s as a part",
                         dtypeSpecPhrase(&part).text);
    if (result->rank > 1 && run && count % run + lanes > run)
      return dtypeRefuse(why, "operand #%zu does not fit in its column", i);
    count += lanes;
  }
  if (!known)
    return guessConstruct(op, count, result, why);
  return count == dtypeSpecCount(result) || valueAt(op, 0).rank + count == 1 ||
         dtypeRefuse(why, "has %" PRId64 " elements for %s", count,
                     dtypeSpecPhrase(result).text);
}

static bool inferExtract(const DtypeOp *op, DtypeTypeSpec *result,
                         DtypeReason *why) {
  DtypeTypeSpec from = *result = valueAt(op, 0);
  if (op->numIndices > (size_t)from.rank)
    return dtypeRefuse(why, "has too many indices for %s",
                       dtypeSpecPhrase(&from).text);
  int taken = (int)op->numIndices;
  for (int i = 0; i < taken; ++i)
    if (op->indices[i] < 0 ||
        (from.shape[i] != DTYPE_DYNAMIC && op->indices[i] >= from.shape[i]))
      return dtypeRefuse(why, "index %" PRId64 " lies outside %s",
                         op->indices[i], dtypeSpecPhrase(&from).text);
  result->rank -= taken;
  for (int i = 0; i < result->rank; ++i)
    result->shape[i] = from.shape[taken + i];
  fitFormToRank(result);
  return true;
}

static bool inferAlloc(const DtypeOp *op, DtypeTypeSpec *result,
                       DtypeReason *why) {
  *result = op->result;
  if (result->form != DtypeFormPointer && result->form != DtypeFormImage)
    return dtypeRefuse(why, "must give a pointer or an image");
  bool dynamic = result->length == DTYPE_DYNAMIC;
  if (dynamic != (op->numOperands == 1))
    return dtypeRefuse(why, "needs a length in its type or as its operand, "
                            "but not both");
  return !dynamic || result->space != DtypeAddressSpaceRegister ||
         dtypeRefuse(why, "needs a static length in the register space");
}

/// Covers the four ops that read or write a buffer.
static bool inferAccess(const DtypeOp *op, DtypeTypeSpec *result,
                        DtypeReason *why) {
  bool writes = op->code == DtypeOpStore || op->code == DtypeOpImageWrite;
  const DtypeTypeSpec *buffer = &op->operands[writes];
  *result = buffer->form == DtypeFormImage ? dtypeSpecTexel()
                                           : dtypeSpecLoaded(buffer);
  return !writes || dtypeSpecCanCast(&op->operands[0], result, why);
}

bool dtypeOpInferShape(const DtypeOp *op, DtypeTypeSpec *result,
                       DtypeReason *why) {
  switch (op->code) {
  case DtypeOpConstant:
    *result = op->result;
    return (dtypeSpecIsValue(result) && dtypeSpecIsStatic(result)) ||
           dtypeRefuse(why, "must give a value of a static shape");
  case DtypeOpCast:
    if (op->saturate && dtypeOpIsView(op) &&
        op->result.form != DtypeFormUnknown)
      return dtypeRefuse(why, "cannot saturate a view, which converts nothing");
    *result =
        op->result.form == DtypeFormUnknown ? op->operands[0] : op->result;
    return dtypeSpecCanCast(&op->operands[0], &op->result, why);
  case DtypeOpBitcast:
    return inferBitcast(op, result, why);
  case DtypeOpReduce:
    return inferReduce(op, result, why);
  case DtypeOpMatmul:
    return inferMatmul(op, result, why);
  case DtypeOpConstruct:
    return inferConstruct(op, result, why);
  case DtypeOpExtract:
    return inferExtract(op, result, why);
  case DtypeOpAlloc:
    return inferAlloc(op, result, why);
  case DtypeOpLoad:
  case DtypeOpStore:
  case DtypeOpImageRead:
  case DtypeOpImageWrite:
    return inferAccess(op, result, why);
  default:
    return inferElementwise(op, result, why);
  }
}
