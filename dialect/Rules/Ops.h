// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The typing rules of the ops. The verifiers, the folders and promotion all
// read an op as the same plain struct.

#ifndef DTYPE_DIALECT_RULES_OPS_H
#define DTYPE_DIALECT_RULES_OPS_H

#include "dialect/Rules/Lattice.h"
#include "dialect/Rules/TypeSpec.h"

#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
typedef enum DtypeOpcode {
  // The elementwise ops come first.
  DtypeOpAdd, DtypeOpSub, DtypeOpMul, DtypeOpDiv, DtypeOpRem, DtypeOpMin,
  DtypeOpMax, DtypeOpNeg, DtypeOpAbs, DtypeOpSqrt, DtypeOpPow, DtypeOpExp,
  DtypeOpLog, DtypeOpSin, DtypeOpCos, DtypeOpTanh, DtypeOpCmp, DtypeOpSelect,
  DtypeOpConstant, DtypeOpCast, DtypeOpBitcast, DtypeOpReduce, DtypeOpMatmul,
  DtypeOpConstruct, DtypeOpExtract, DtypeOpAlloc, DtypeOpLoad, DtypeOpStore,
  DtypeOpImageRead, DtypeOpImageWrite, DtypeNumOpcodes
} DtypeOpcode;

// These two are numbered as the attributes in DtypeOps.td are.
typedef enum DtypePredicate {
  DtypePredicateEq, DtypePredicateNe, DtypePredicateLt, DtypePredicateLe,
  DtypePredicateGt, DtypePredicateGe
} DtypePredicate;
typedef enum DtypeCombiner {
  DtypeCombinerAdd, DtypeCombinerMul, DtypeCombinerMin, DtypeCombinerMax
} DtypeCombiner;
// clang-format on

typedef struct DtypeOp {
  DtypeOpcode code;
  DtypeTypeSpec *operands;
  size_t numOperands;
  /// As declared. Of `DtypeFormNone` if the op has no result.
  DtypeTypeSpec result;
  /// The predicate of a `cmp`, or the combiner of a `reduce`.
  int mode;
  bool saturate;
  /// The position of an `extract`, or the axes of a `reduce`.
  const int64_t *indices;
  size_t numIndices;
} DtypeOp;

typedef enum DtypeOperandRole {
  /// A value that takes part in promotion.
  DtypeOperandData,
  DtypeOperandCondition,
  DtypeOperandIndex,
  /// The pointer or image that the op reads or writes.
  DtypeOperandBuffer
} DtypeOperandRole;

/// How an op computes, under one lattice.
typedef struct DtypePlan {
  /// The kind to which the data operands are cast.
  DtypeKind kind;
  /// The lattice chose that kind.
  bool joins;
  /// What the op yields, before the cast to its declared result.
  DtypeTypeSpec result;
} DtypePlan;

/// Returns the op's full name, such as "dtype.add".
const char *dtypeOpcodeGetName(DtypeOpcode code);

/// Returns the op with this full name, or `DtypeNumOpcodes`.
DtypeOpcode dtypeOpcodeParse(const char *name);

static inline bool dtypeOpcodeIsElementwise(DtypeOpcode code) {
  return code <= DtypeOpSelect;
}

/// Returns the elementwise op by which a `reduce` combines two values.
DtypeOpcode dtypeCombinerGetOpcode(DtypeCombiner combiner);

DtypeOperandRole dtypeOpGetRole(const DtypeOp *op, size_t operand);

/// Checks all that does not depend on a lattice or on an unknown type.
bool dtypeOpVerify(const DtypeOp *op, DtypeReason *why);

/// Plans a valid op whose operands are all known. False if the lattice refuses
/// the kinds of its data operands.
bool dtypeOpPlan(const DtypeOp *op, DtypeLattice lattice, DtypePlan *plan);

/// Returns the type that an operand has once nothing is implicit.
DtypeTypeSpec dtypeOpGetExplicitOperand(const DtypeOp *op,
                                        const DtypePlan *plan, size_t operand);

/// Tells whether a `reduce` combines along this axis.
bool dtypeOpReduces(const DtypeOp *op, int axis);

/// Tells whether a `matmul` indexes its operands by column first.
bool dtypeOpIsColumnMajor(const DtypeOp *op);

/// Tells whether the op is a cast that only renames a buffer.
bool dtypeOpIsView(const DtypeOp *op);

bool dtypeOpMayRead(const DtypeOp *op, size_t operand);
bool dtypeOpMayWrite(const DtypeOp *op, size_t operand);
bool dtypeOpMayAllocate(const DtypeOp *op);

/// Tells whether the op may run where the program would not have run it.
bool dtypeOpIsSpeculatable(const DtypeOp *op);

#ifdef __cplusplus
}
#endif

#endif // DTYPE_DIALECT_RULES_OPS_H
