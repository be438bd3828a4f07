// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The table of ops, and the rules that follow from a row: what each operand may
// be, in which kind the op computes, and what it does to memory.

#include "dialect/Rules/Ops.h"

#include "dialect/Rules/Shapes.h"

#include <string.h>

/// How an op chooses the kind in which it computes.
typedef enum Computes {
  InJoin,
  /// The join, but a float even if the operands are integers.
  InFloat,
  /// The join, with a result of at least 32 bits.
  InAccumulator,
  /// The kind of the result or of the buffer.
  InTarget,
  /// The operands are taken as they are.
  InOwnKind
} Computes;

static const struct {
  const char *name;
  Computes computes;
  /// A letter for each operand: data, condition, index, pointer or texels. The
  /// last stands for all further operands.
  const char *roles;
} ops[DtypeNumOpcodes] = {
    [DtypeOpAdd] = {"dtype.add", InJoin, "d"},
    [DtypeOpSub] = {"dtype.sub", InJoin, "d"},
    [DtypeOpMul] = {"dtype.mul", InJoin, "d"},
    [DtypeOpDiv] = {"dtype.div", InJoin, "d"},
    [DtypeOpRem] = {"dtype.rem", InJoin, "d"},
    [DtypeOpMin] = {"dtype.min", InJoin, "d"},
    [DtypeOpMax] = {"dtype.max", InJoin, "d"},
    [DtypeOpNeg] = {"dtype.neg", InJoin, "d"},
    [DtypeOpAbs] = {"dtype.abs", InJoin, "d"},
    [DtypeOpSqrt] = {"dtype.sqrt", InFloat, "d"},
    [DtypeOpPow] = {"dtype.pow", InFloat, "d"},
    [DtypeOpExp] = {"dtype.exp", InFloat, "d"},
    [DtypeOpLog] = {"dtype.log", InFloat, "d"},
    [DtypeOpSin] = {"dtype.sin", InFloat, "d"},
    [DtypeOpCos] = {"dtype.cos", InFloat, "d"},
    [DtypeOpTanh] = {"dtype.tanh", InFloat, "d"},
    [DtypeOpCmp] = {"dtype.cmp", InJoin, "d"},
    [DtypeOpSelect] = {"dtype.select", InJoin, "cd"},
    [DtypeOpConstant] = {"dtype.constant", InOwnKind, "d"},
    [DtypeOpCast] = {"dtype.cast", InOwnKind, "d"},
    [DtypeOpBitcast] = {"dtype.bitcast", InOwnKind, "d"},
    [DtypeOpReduce] = {"dtype.reduce", InAccumulator, "d"},
    [DtypeOpMatmul] = {"dtype.matmul", InAccumulator, "d"},
    [DtypeOpConstruct] = {"dtype.construct", InTarget, "d"},
    [DtypeOpExtract] = {"dtype.extract", InOwnKind, "d"},
    [DtypeOpAlloc] = {"dtype.alloc", InOwnKind, "i"},
    [DtypeOpLoad] = {"dtype.load", InOwnKind, "pi"},
    [DtypeOpStore] = {"dtype.store", InTarget, "dpi"},
    [DtypeOpImageRead] = {"dtype.image_read", InOwnKind, "ti"},
    [DtypeOpImageWrite] = {"dtype.image_write", InTarget, "dti"},
};

const char *dtypeOpcodeGetName(DtypeOpcode code) { return ops[code].name; }

DtypeOpcode dtypeOpcodeParse(const char *name) {
  if (strncmp(name, "dtype.", strlen("dtype.")) != 0)
    return DtypeNumOpcodes;
  DtypeOpcode code = 0;
  while (code < DtypeNumOpcodes && strcmp(ops[code].name, name) != 0)
    ++code;
  return code;
}

DtypeOpcode dtypeCombinerGetOpcode(DtypeCombiner combiner) {
  static const DtypeOpcode codes[] = {DtypeOpAdd, DtypeOpMul, DtypeOpMin,
                                      DtypeOpMax};
  return codes[combiner];
}

static char letterOf(const DtypeOp *op, size_t operand) {
  const char *roles = ops[op->code].roles;
  size_t last = strlen(roles) - 1;
  return roles[operand < last ? operand : last];
}

DtypeOperandRole dtypeOpGetRole(const DtypeOp *op, size_t operand) {
  switch (letterOf(op, operand)) {
  case 'd':
    return DtypeOperandData;
  case 'c':
    return DtypeOperandCondition;
  case 'i':
    return DtypeOperandIndex;
  default:
    return DtypeOperandBuffer;
  }
}

static bool hasOperandOfForm(const DtypeOp *op, DtypeForm form) {
  for (size_t i = 0; i < op->numOperands; ++i)
    if (op->operands[i].form == form)
      return true;
  return false;
}

bool dtypeOpReduces(const DtypeOp *op, int axis) {
  for (size_t i = 0; i < op->numIndices; ++i)
    if (op->indices[i] == axis)
      return true;
  return op->numIndices == 0;
}

bool dtypeOpIsColumnMajor(const DtypeOp *op) {
  return hasOperandOfForm(op, DtypeFormMatrix);
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

/// An index is one integer, or one for each lane of the pointer before it.
static bool isIndex(const DtypeOp *op, size_t operand) {
  DtypeTypeSpec index = dtypeSpecLoaded(&op->operands[operand]);
  if (!dtypeKindIsSigned(index.kind) && !dtypeKindIsUnsigned(index.kind))
    return false;
  if (index.form != DtypeFormVector || index.rank != 1 || operand == 0)
    return index.form == DtypeFormScalar;
  const DtypeTypeSpec *pointer = &op->operands[operand - 1];
  return pointer->form == DtypeFormUnknown ||
         (pointer->lanes > 1 && pointer->lanes == index.shape[0]);
}

/// Returns what a known operand should have been, or null if it is right.
static const char *checkOperand(const DtypeOp *op, size_t operand) {
  DtypeTypeSpec type = dtypeSpecLoaded(&op->operands[operand]);
  DtypeForm form = op->operands[operand].form;
  if (op->code == DtypeOpCast)
    return NULL;
  if (type.kind == DtypeKindVoid)
    return "of a kind other than void";
  switch (letterOf(op, operand)) {
  case 'p':
    return form == DtypeFormPointer ? NULL : "a pointer";
  case 't':
    return form == DtypeFormImage ? NULL : "an image";
  case 'i':
    return isIndex(op, operand) ? NULL
                                : "an integer, or one for each pointer lane";
  case 'c':
    return type.kind == DtypeKindBool && dtypeSpecIsValue(&type)
               ? NULL
               : "of kind bool";
  default:
    return dtypeSpecIsValue(&type) || (form == DtypeFormImage &&
                                       dtypeOpcodeIsElementwise(op->code))
               ? NULL
               : "a scalar, vector, matrix, tensor or pointer";
  }
}

static bool hasResult(const DtypeOp *op) {
  return op->code != DtypeOpStore && op->code != DtypeOpImageWrite;
}

static bool checkResult(const DtypeOp *op, const DtypeTypeSpec *yielded,
                        DtypeReason *why) {
  if (op->code == DtypeOpCast || op->code == DtypeOpAlloc ||
      op->result.form == DtypeFormUnknown || !hasResult(op))
    return true;
  if (op->result.kind == DtypeKindVoid)
    return dtypeRefuse(why, "cannot give void");
  bool buffer =
      op->result.form == DtypeFormPointer || op->result.form == DtypeFormMemRef;
  return (!buffer && dtypeSpecCanCast(yielded, &op->result, NULL)) ||
         dtypeRefuse(why, "gives %s, but declares %s",
                     dtypeSpecPhrase(yielded).text,
                     dtypeSpecPhrase(&op->result).text);
}

bool dtypeOpVerify(const DtypeOp *op, DtypeReason *why) {
  for (size_t i = 0; i < op->numOperands; ++i) {
    const char *expected =
        op->operands[i].form == DtypeFormUnknown ? NULL : checkOperand(op, i);
    if (expected)
      return dtypeRefuse(why, "operand #%zu must be %s", i, expected);
  }
  DtypeTypeSpec yielded;
  return hasOperandOfForm(op, DtypeFormUnknown) ||
         (dtypeOpInferShape(op, &yielded, why) &&
          checkResult(op, &yielded, why));
}

//===----------------------------------------------------------------------===//
// Promotion
//===----------------------------------------------------------------------===//

static DtypeKind accumulatorOf(DtypeKind kind) {
  if (dtypeKindGetSize(kind) >= 4)
    return kind;
  if (dtypeKindIsFloat(kind))
    return DtypeKindF32;
  return dtypeKindIsUnsigned(kind) ? DtypeKindU32 : DtypeKindI32;
}

static bool comparesIntegers(const DtypeOp *op) {
  return op->code == DtypeOpCmp && !dtypeKindIsFloat(op->operands[0].kind) &&
         !dtypeKindIsFloat(op->operands[1].kind);
}

/// Integers are compared in a kind that holds both. Where there is none, this
/// returns `u64`, and the signed side becomes an `i64`.
static DtypeKind exactKindOf(DtypeKind a, DtypeKind b) {
  if (a == b)
    return a;
  DtypeKind kinds[] = {a == DtypeKindIndex ? DtypeKindI64 : a,
                       b == DtypeKindIndex ? DtypeKindI64 : b};
  DtypeKind kind = dtypeLeastUpperKind(DtypeLatticeLossless, kinds, 2);
  return kind == DtypeKindUnknown ? DtypeKindU64 : kind;
}

static DtypeKind joinData(const DtypeOp *op, DtypeLattice lattice) {
  if (comparesIntegers(op))
    return exactKindOf(op->operands[0].kind, op->operands[1].kind);
  DtypeKindSet kinds = 0;
  for (size_t i = 0; i < op->numOperands; ++i)
    if (dtypeOpGetRole(op, i) == DtypeOperandData)
      kinds |= dtypeKindBit(op->operands[i].kind);
  return ops[op->code].computes == InFloat
             ? dtypeLatticeJoinAsFloat(lattice, kinds)
             : dtypeLatticeJoin(lattice, kinds);
}

bool dtypeOpPlan(const DtypeOp *op, DtypeLattice lattice, DtypePlan *plan) {
  Computes computes = ops[op->code].computes;
  dtypeOpInferShape(op, &plan->result, NULL);
  plan->kind = plan->result.kind;
  plan->joins = false;
  if (computes == InOwnKind ||
      (computes == InTarget && op->result.form != DtypeFormUnknown))
    return true;
  if (plan->result.form == DtypeFormImage) {
    plan->kind = dtypeSpecTexel().kind;
    return true;
  }
  plan->joins = true;
  DtypeKind kind = plan->kind = joinData(op, lattice);
  if (kind == DtypeKindUnknown)
    return false;
  bool picks = op->code == DtypeOpReduce && op->mode >= DtypeCombinerMin;
  if (op->code == DtypeOpCmp)
    kind = DtypeKindBool;
  else if (computes == InAccumulator && !picks)
    kind = accumulatorOf(kind);
  plan->result = dtypeSpecWithKind(&plan->result, kind);
  return true;
}

DtypeTypeSpec dtypeOpGetExplicitOperand(const DtypeOp *op,
                                        const DtypePlan *plan, size_t operand) {
  const DtypeTypeSpec *given = &op->operands[operand];
  DtypeOperandRole role = dtypeOpGetRole(op, operand);
  if (role == DtypeOperandBuffer || given->form == DtypeFormImage ||
      (op->code == DtypeOpCast && dtypeSpecCastIsView(given, &plan->result)))
    return *given;
  DtypeTypeSpec type = dtypeSpecLoaded(given);
  if (role == DtypeOperandIndex || ops[op->code].computes == InOwnKind)
    return type;
  if (!hasResult(op))
    return plan->result;
  DtypeKind kind = role == DtypeOperandCondition ? DtypeKindBool : plan->kind;
  if (comparesIntegers(op) && kind == DtypeKindU64 &&
      dtypeKindIsSigned(type.kind))
    kind = DtypeKindI64;
  // What meets a tensor keeps its shape, so that it is never copied.
  if (dtypeOpcodeIsElementwise(op->code) && type.form == DtypeFormScalar &&
      plan->result.form != DtypeFormTensor &&
      plan->result.form != DtypeFormScalar)
    type =
        plan->result.form == DtypeFormImage ? dtypeSpecTexel() : plan->result;
  return dtypeSpecWithKind(&type, kind);
}

//===----------------------------------------------------------------------===//
// Effects. An unknown type may yet become a pointer or an image.
//===----------------------------------------------------------------------===//

static bool mayBeBuffer(const DtypeTypeSpec *type) {
  return !dtypeSpecIsValue(type);
}

bool dtypeOpIsView(const DtypeOp *op) {
  if (op->code != DtypeOpCast)
    return false;
  const DtypeTypeSpec *from = &op->operands[0], *to = &op->result;
  bool clampsTexels =
      op->saturate && from->form != DtypeFormMemRef &&
      to->form != DtypeFormMemRef &&
      (from->form == DtypeFormImage || to->form == DtypeFormImage);
  return !clampsTexels &&
         (to->form == DtypeFormUnknown || dtypeSpecCastIsView(from, to));
}

bool dtypeOpMayWrite(const DtypeOp *op, size_t operand) {
  return !hasResult(op) && dtypeOpGetRole(op, operand) == DtypeOperandBuffer;
}

bool dtypeOpMayRead(const DtypeOp *op, size_t operand) {
  return mayBeBuffer(&op->operands[operand]) && !dtypeOpIsView(op) &&
         !dtypeOpMayWrite(op, operand);
}

bool dtypeOpMayAllocate(const DtypeOp *op) {
  if (op->result.form == DtypeFormUnknown)
    return (dtypeOpcodeIsElementwise(op->code) || op->saturate) &&
           (hasOperandOfForm(op, DtypeFormImage) ||
            hasOperandOfForm(op, DtypeFormUnknown));
  return op->code == DtypeOpAlloc ||
         (op->result.form == DtypeFormImage && !dtypeOpIsView(op));
}

bool dtypeOpIsSpeculatable(const DtypeOp *op) {
  // Dynamic sizes are checked at run time, and the check may fail.
  for (size_t i = 0; i < op->numOperands; ++i)
    if (mayBeBuffer(&op->operands[i]) || !dtypeSpecIsStatic(&op->operands[i]))
      return false;
  return op->code != DtypeOpAlloc;
}
