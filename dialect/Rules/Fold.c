// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Evaluates ops on constants, one element of the result at a time.

#include "dialect/Rules/Fold.h"

#include "dialect/Rules/Rounding.h"

#include "dtype-c/Rules/Value.h"

#include <math.h>

static uint64_t convert(uint64_t bits, DtypeKind from, DtypeKind to,
                        bool saturate) {
  return dtypeValueCast((DtypeValue){from, bits}, to, saturate).bits;
}

//===----------------------------------------------------------------------===//
// One element
//===----------------------------------------------------------------------===//

/// A double has more than twice the digits of any narrower kind, so rounding
/// its result again gives what rounding the exact result would.
static double applyToFloats(DtypeOpcode code, double x, double y) {
  switch (code) {
  case DtypeOpAdd:
    return x + y;
  case DtypeOpSub:
    return x - y;
  case DtypeOpMul:
    return x * y;
  case DtypeOpDiv:
    return x / y;
  case DtypeOpRem:
    return fmod(x, y);
  case DtypeOpMin:
    return isnan(x) || x < y || (x == y && signbit(x)) ? x : y;
  case DtypeOpMax:
    return isnan(x) || x > y || (x == y && !signbit(x)) ? x : y;
  default:
    return sqrt(x);
  }
}

/// Holds every integer kind, and the sum or quotient of any two.
typedef __int128 Wide;

static Wide applyToIntegers(DtypeOpcode code, Wide x, Wide y) {
  switch (code) {
  case DtypeOpAdd:
    return x + y;
  case DtypeOpSub:
    return x - y;
  case DtypeOpMul:
    return (uint64_t)x * (uint64_t)y;
  case DtypeOpDiv:
    return y ? x / y : 0;
  case DtypeOpRem:
    return y ? x % y : 0;
  case DtypeOpMin:
    return x < y ? x : y;
  case DtypeOpMax:
    return x > y ? x : y;
  case DtypeOpNeg:
    return -x;
  default:
    return x < 0 ? -x : x;
  }
}

static Wide toInteger(uint64_t bits, DtypeKind kind) {
  DtypeNumber number = dtypeDecode(bits, dtypeKindGetFormat(kind));
  return number.negative ? -(Wide)number.significand : (Wide)number.significand;
}

static double toDouble(uint64_t bits, DtypeKind kind) {
  return dtypeBitsToDouble(bits, dtypeKindGetFormat(kind));
}

static uint64_t apply(DtypeOpcode code, DtypeKind kind, uint64_t x,
                      uint64_t y) {
  DtypeFormat format = dtypeKindGetFormat(kind);
  if (format.family != DtypeFamilyFloat) {
    Wide result = applyToIntegers(code, toInteger(x, kind), toInteger(y, kind));
    return kind == DtypeKindBool ? result != 0
                                 : result & dtypeLowBits(format.width);
  }
  uint64_t sign = dtypeFormatGetSignBit(format);
  if (code == DtypeOpNeg || code == DtypeOpAbs)
    return code == DtypeOpNeg ? x ^ sign : x & ~sign;
  return dtypeBitsFromDouble(
      applyToFloats(code, toDouble(x, kind), toDouble(y, kind)), format);
}

static bool compare(DtypePredicate predicate, const uint64_t *bits,
                    const DtypeKind *kinds) {
  bool less, equal, greater;
  if (dtypeKindIsFloat(kinds[0])) {
    double x = toDouble(bits[0], kinds[0]), y = toDouble(bits[1], kinds[1]);
    less = x<y, equal = x == y, greater = x> y;
  } else {
    Wide x = toInteger(bits[0], kinds[0]), y = toInteger(bits[1], kinds[1]);
    less = x<y, equal = x == y, greater = x> y;
  }
  bool answers[] = {equal,         !equal,  less,
                    less || equal, greater, greater || equal};
  return answers[predicate];
}

//===----------------------------------------------------------------------===//
// One element of a shaped result
//===----------------------------------------------------------------------===//

static uint64_t elementAt(DtypeElements elements, size_t index) {
  return elements.bits[elements.count == 1 ? 0 : index];
}

/// Maps an index into `result` to one into an operand that is broadcast to it.
static size_t broadcastIndex(size_t index, const DtypeTypeSpec *result,
                             const DtypeTypeSpec *operand) {
  size_t mapped = 0, stride = 1;
  for (int i = 1; i <= operand->rank; ++i) {
    size_t size = operand->shape[operand->rank - i];
    mapped += index % size * stride;
    stride *= size;
    index /= result->shape[result->rank - i];
  }
  return mapped;
}

static uint64_t foldElementwise(const DtypeOp *op, const DtypePlan *plan,
                                const DtypeElements *operands, size_t index) {
  uint64_t bits[3] = {0};
  DtypeKind kinds[3] = {0};
  for (size_t i = 0; i < op->numOperands; ++i) {
    const DtypeTypeSpec *type = &op->operands[i];
    size_t at = broadcastIndex(index, &plan->result, type);
    kinds[i] = dtypeOpGetExplicitOperand(op, plan, i).kind;
    bits[i] = convert(elementAt(operands[i], at), type->kind, kinds[i], false);
  }
  if (op->code == DtypeOpSelect)
    return bits[0] ? bits[1] : bits[2];
  if (op->code == DtypeOpCmp)
    return compare(op->mode, bits, kinds);
  return apply(op->code, plan->kind, bits[0], bits[1]);
}

/// The first lane lies in the lowest bits.
static uint64_t foldBitcast(const DtypeOp *op, DtypeElements from,
                            size_t index) {
  size_t fromSize = dtypeKindGetSize(op->operands[0].kind);
  size_t toSize = dtypeKindGetSize(op->result.kind);
  uint64_t bits = 0;
  for (size_t i = 0, byte = index * toSize; i < toSize; ++i, ++byte)
    bits |= (elementAt(from, byte / fromSize) >> 8 * (byte % fromSize) & 0xff)
            << 8 * i;
  return bits;
}

static uint64_t foldExtract(const DtypeOp *op, const DtypePlan *plan,
                            DtypeElements from, size_t index) {
  size_t part = 0;
  for (size_t i = 0; i < op->numIndices; ++i)
    part = part * op->operands[0].shape[i] + op->indices[i];
  size_t count = dtypeSpecCount(&plan->result);
  return elementAt(from, part * count + index % count);
}

static uint64_t foldElement(const DtypeOp *op, const DtypePlan *plan,
                            const DtypeElements *operands, size_t index) {
  switch (op->code) {
  case DtypeOpCast:
    return convert(elementAt(operands[0], index), op->operands[0].kind,
                   op->result.kind, op->saturate);
  case DtypeOpBitcast:
    return foldBitcast(op, operands[0], index);
  case DtypeOpExtract:
    return foldExtract(op, plan, operands[0], index);
  default:
    return foldElementwise(op, plan, operands, index);
  }
}

static void foldConstruct(const DtypeOp *op, const DtypeElements *operands,
                          uint64_t *result, size_t count) {
  for (size_t i = 0, done = 0; i < op->numOperands; ++i) {
    size_t lanes = dtypeSpecCount(&op->operands[i]);
    for (size_t lane = 0; lane < lanes && done < count; ++lane)
      result[done++] = convert(elementAt(operands[i], lane),
                               op->operands[i].kind, op->result.kind, false);
  }
}

/// A folder does not know the lattice, so all must agree. They do if every
/// operand has the same kind, unless that must become a float.
static bool planForAnyLattice(const DtypeOp *op, DtypePlan *plan) {
  if (!dtypeOpPlan(op, DtypeLatticeSvod, plan))
    return false;
  for (DtypeLattice lattice = 1; lattice < DtypeNumLattices; ++lattice) {
    DtypePlan other;
    if (!dtypeOpPlan(op, lattice, &other) || other.kind != plan->kind)
      return false;
  }
  return true;
}

static bool hasFolder(DtypeOpcode code) {
  return code <= DtypeOpSqrt || code == DtypeOpCmp || code == DtypeOpSelect ||
         code == DtypeOpCast || code == DtypeOpBitcast ||
         code == DtypeOpConstruct || code == DtypeOpExtract;
}

size_t dtypeFoldGetCount(const DtypeOp *op, const DtypeElements *operands) {
  if (!hasFolder(op->code) || !dtypeSpecIsValue(&op->result) ||
      !dtypeSpecIsStatic(&op->result))
    return 0;
  bool splat = op->code == DtypeOpConstruct ? op->numOperands == 1
               : op->code == DtypeOpBitcast
                   ? dtypeSpecSameShape(&op->operands[0], &op->result)
                   : true;
  for (size_t i = 0; i < op->numOperands; ++i) {
    const DtypeTypeSpec *type = &op->operands[i];
    if (!dtypeSpecIsValue(type) || !dtypeSpecIsStatic(type) ||
        operands[i].count == 0)
      return 0;
    splat &= operands[i].count == 1;
  }
  DtypePlan plan;
  int64_t count = dtypeSpecCount(&op->result);
  if (count == 0 || !planForAnyLattice(op, &plan))
    return 0;
  return splat ? 1 : count <= DtypeMaxFoldedElements ? count : 0;
}

void dtypeFold(const DtypeOp *op, const DtypeElements *operands,
               uint64_t *result, size_t count) {
  if (op->code == DtypeOpConstruct) {
    foldConstruct(op, operands, result, count);
    return;
  }
  DtypePlan plan;
  dtypeOpPlan(op, DtypeLatticeSvod, &plan);
  for (size_t i = 0; i < count; ++i)
    result[i] = convert(foldElement(op, &plan, operands, i), plan.result.kind,
                        op->result.kind, false);
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

/// Saturation changes an infinity even where the target could hold it.
static bool clampsInfinity(const DtypeOp *cast) {
  DtypeFormat from = dtypeKindGetFormat(cast->operands[0].kind);
  return cast->saturate && (cast->operands[0].form == DtypeFormUnknown ||
                            (from.family == DtypeFamilyFloat &&
                             from.specials == DtypeSpecialsIeee));
}

bool dtypeCastIsIdentity(const DtypeOp *cast) { return !clampsInfinity(cast); }

bool dtypeCastsMerge(const DtypeOp *first, const DtypeOp *second) {
  const DtypeTypeSpec *from = &first->operands[0], *via = &first->result,
                      *to = &second->result;
  if (!dtypeSpecIsValue(to) || !dtypeCastIsLossless(from, via) ||
      clampsInfinity(first) || !dtypeSpecCanCast(from, to, NULL))
    return false;
  // By way of a float an integer is clamped, where directly it would wrap.
  bool clamps = !dtypeKindIsFloat(from->kind) && dtypeKindIsFloat(via->kind) &&
                !dtypeKindIsFloat(to->kind) && to->kind != DtypeKindBool;
  return !clamps || second->saturate ||
         dtypeKindCastIsLossless(from->kind, to->kind);
}
