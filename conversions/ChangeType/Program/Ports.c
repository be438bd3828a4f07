// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What an op is, and which operands, results and block arguments belong to it.

#include "conversions/ChangeType/Program/Program.h"

#include "conversions/ChangeType/Profiles/Profiles.h"

/// "Any type" means floats and signless integers that are not `i1`.
static bool areOrdinary(const TypeMap *types) {
  for (intptr_t i = 0; i < 2 * types->numPairs; ++i) {
    MlirType type = i % 2 ? types->pairs[i / 2].to : types->pairs[i / 2].from;
    if (mlirTypeIsAInteger(type) && (!mlirIntegerTypeIsSignless(type) ||
                                     mlirIntegerTypeGetWidth(type) == 1))
      return false;
  }
  return true;
}

const OpInfo *dtypeAddOpInfo(Program *program, MlirOperation op) {
  OpInfo *info = NEW(program->arena, OpInfo, 1);
  info->row = dtypeFindRow(op, &info->profile);
  info->traits = dtypeOperationGetTraits(op);
  info->flags = info->row ? info->row->flags : 0;
  info->trusted = info->row && info->profile->acceptsAnyType &&
                  areOrdinary(&program->types);
  DtypeRole role =
      info->row && !info->row->classify ? info->row->role : DtypeRolePlain;
  info->isFormula = (followsOperands(role) || role == DtypeRoleConstant) &&
                    !(info->traits & (DtypeTraitTerminator |
                                      DtypeTraitSymbolUser | DtypeTraitCall));
  dtypeMapSet(program->arena, &program->infos, mlirOperationGetName(op).ptr,
              info);
  return info;
}

bool dtypeIsYield(Program *program, MlirOperation op) {
  unsigned traits = infoOf(program, op)->traits;
  if ((traits & DtypeTraitRegistered) && !(traits & DtypeTraitTerminator))
    return false;
  if (mlirOperationGetNumSuccessors(op) || numResults(op) ||
      mlirOperationEqual(op, program->root))
    return false;
  // An unregistered op is taken for a terminator where one could stand.
  return mlirOperationIsNull(mlirOperationGetNextInBlock(op)) &&
         !hasTrait(program, parentOf(op), DtypeTraitSymbolTable);
}

MlirOperation dtypeYieldOf(Program *program, MlirBlock block) {
  MlirOperation last = dtypeBlockGetLastOperation(block);
  bool yields = !mlirOperationIsNull(last) && dtypeIsYield(program, last);
  return yields ? last : (MlirOperation){NULL};
}

MlirOperation dtypeUnitOf(Program *program, MlirOperation op) {
  while (dtypeIsYield(program, op))
    op = parentOf(op);
  return op;
}

MlirOperation dtypeOwnerOf(Program *program, MlirValue value) {
  if (mlirValueIsAOpResult(value))
    return mlirOpResultGetOwner(value);
  return dtypeUnitOf(
      program, mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value)));
}

bool dtypeHasImplicitRegion(Program *program, MlirOperation op) {
  const OpInfo *info = infoOf(program, op);
  return info->row && info->profile->rebuildRegion &&
         info->row->role != DtypeRoleStructured &&
         mlirOperationGetNumRegions(op) > 0;
}

static void visitBlock(Program *program, MlirBlock block,
                       PortCallback *callback, void *userData) {
  for (intptr_t i = 0, n = mlirBlockGetNumArguments(block); i < n; ++i)
    if (changeOf(program, mlirBlockGetArgument(block, i)))
      callback(mlirBlockGetArgument(block, i), (MlirOpOperand){NULL}, userData);
  MlirOperation yield = dtypeYieldOf(program, block);
  if (!mlirOperationIsNull(yield))
    dtypeForEachPort(program, yield, callback, userData);
}

void dtypeForEachPort(Program *program, MlirOperation op,
                      PortCallback *callback, void *userData) {
  for (intptr_t i = 0, n = numOperands(op); i < n; ++i)
    if (changeOf(program, operandOf(op, i)))
      callback(operandOf(op, i), dtypeOperationGetUse(op, i), userData);
  for (intptr_t i = 0, n = numResults(op); i < n; ++i)
    if (changeOf(program, resultOf(op, i)))
      callback(resultOf(op, i), (MlirOpOperand){NULL}, userData);
  intptr_t regions = mlirOperationGetNumRegions(op);
  if (regions && dtypeHasImplicitRegion(program, op))
    return;
  for (intptr_t i = 0; i < regions; ++i)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i))
      visitBlock(program, block, callback, userData);
}

bool dtypeNeedsRepair(Program *program, MlirOperation op) {
  unsigned flags = infoOf(program, op)->flags;
  if (!(flags & (DtypeOpExtends | DtypeOpTruncates)))
    return false;
  int from = dtypeFormatOf(elementOf(typeOf(operandOf(op, 0)))).width;
  int to = dtypeFormatOf(elementOf(typeOf(resultOf(op, 0)))).width;
  // An integer too wide for a format has width 0, and stays the wider side.
  return from && to && (flags & DtypeOpExtends ? from >= to : from <= to);
}

static MlirType newElementOf(Program *program, MlirValue value) {
  const TypeChange *change =
      changeOfType(&program->types, elementOf(typeOf(value)));
  return change && change->to.ptr ? change->to : elementOf(typeOf(value));
}

bool dtypeMixesBadly(Program *program, MlirOperation op, bool wideResults) {
  for (intptr_t i = 0, last = numOperands(op) - 1; i < last; ++i) {
    MlirType in = newElementOf(program, operandOf(op, i));
    MlirType out = wideResults ? elementOf(typeOf(operandOf(op, last)))
                               : newElementOf(program, operandOf(op, last));
    if (mlirTypeEqual(in, out))
      continue;
    if (mlirTypeIsAComplex(in) && mlirTypeIsAComplex(out))
      return true;
    if (!mlirTypeIsAFloat(in) || !mlirTypeIsAFloat(out))
      continue;
    unsigned from = mlirFloatTypeGetWidth(in), to = mlirFloatTypeGetWidth(out);
    if (from == to || (from > to && !dtypeHasImplicitRegion(program, op)))
      return true;
  }
  return false;
}
