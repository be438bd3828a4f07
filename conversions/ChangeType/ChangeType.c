// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Changes a type: check the request, survey the program, plan, then rewrite.

#include "conversions/ChangeType/ChangeType.h"

#include "conversions/ChangeType/Report.h"
#include "conversions/ChangeType/Rewrite/Rewrite.h"
#include "dtype-c/Dialect.h"

#include "mlir-c/Dialect/Arith.h"
#include "mlir-c/Dialect/Complex.h"
#include "mlir-c/Dialect/MemRef.h"
#include "mlir-c/Dialect/SCF.h"
#include "mlir-c/Dialect/Tensor.h"
#include "mlir-c/Dialect/UB.h"

static MlirDialectHandle (*const dialects[])(void) = {
    mlirGetDialectHandle__arith__, mlirGetDialectHandle__complex__,
    mlirGetDialectHandle__dtype__, mlirGetDialectHandle__memref__,
    mlirGetDialectHandle__scf__,   mlirGetDialectHandle__tensor__,
    mlirGetDialectHandle__ub__};

void dtypeAddChangeDialects(MlirDialectRegistry registry) {
  for (intptr_t i = 0; i < COUNT(dialects); ++i)
    mlirDialectHandleInsertDialect(dialects[i](), registry);
}

static MlirLogicalResult checkPair(MlirLocation loc, const Pair *pair) {
  MlirType types[] = {pair->from, pair->to};
  for (intptr_t i = 0; i < COUNT(types); ++i)
    if (!dtypeFormatOf(types[i]).width || mlirTypeIsAIndex(types[i]))
      return dtypeError(
          loc,
          "cannot change to or from %s: expected a float type, or an integer "
          "type of 1 to %d bits",
          dtypeTypeLabel(types[i]).text, DtypeMaxFormatWidth);
  if (mlirTypeIsAFloat(pair->from) != mlirTypeIsAFloat(pair->to))
    return dtypeError(
        loc, "cannot change %s to %s: both must be floats, or both integers",
        dtypeTypeLabel(pair->from).text, dtypeTypeLabel(pair->to).text);
  return success();
}

static MlirLogicalResult makePairs(Program *program, intptr_t count,
                                   const MlirType *from, const MlirType *to) {
  MlirLocation loc = locOf(program->root);
  Pair *pairs = NEW(program->arena, Pair, count);
  program->types = (TypeMap){.arena = program->arena, .pairs = pairs};
  for (intptr_t i = 0; i < count; ++i) {
    if (mlirTypeIsNull(from[i]) || mlirTypeIsNull(to[i]))
      return dtypeError(loc, "cannot change to or from a null type");
    Pair pair = {from[i], to[i], dtypeFormatOf(from[i]), dtypeFormatOf(to[i]),
                 false};
    if (failed(checkPair(loc, &pair)))
      return failure();
    for (intptr_t j = 0; j < i; ++j)
      if (mlirTypeEqual(from[i], from[j]))
        return dtypeError(loc, "%s is given twice as a source type",
                          dtypeTypeLabel(from[i]).text);
    pair.narrows = !dtypeFormatHolds(pair.toFormat, pair.fromFormat);
    if (!mlirTypeEqual(from[i], to[i]))
      pairs[program->types.numPairs++] = pair;
  }
  return success();
}

/// The root must share no value with what lies outside it.
static MlirLogicalResult checkRoot(MlirOperation op) {
  bool isClosed = dtypeOperationGetTraits(op) &
                  (DtypeTraitFunction | DtypeTraitSymbolTable);
  if ((isClosed || !parentOf(op).ptr) && !numOperands(op) && !numResults(op))
    return success();
  return dtypeError(
      locOf(op),
      "'%s' op cannot be changed apart from what is around it: expected "
      "a module or a function",
      nameOf(op));
}

static intptr_t planAndRewrite(Program *program,
                               const DtypeChangeOptions *options) {
  dtypeProgramSurvey(program);
  Plan plan = {.program = program, .options = options};
  if (failed(dtypePlanMake(&plan)))
    return -1;
  MlirStringRef description =
      options->report ? dtypeDescribePlan(&plan) : str("");
  Rewriter rewriter = {.plan = &plan, .program = program};
  dtypeRewrite(&rewriter);
  if (options->report)
    dtypePrintReport(options, rewriter.changed, rewriter.casts, description);
  return rewriter.changed;
}

intptr_t dtypeChangeType(MlirOperation op, intptr_t numTypes,
                         const MlirType *from, const MlirType *to,
                         const DtypeChangeOptions *options) {
  // A caller with older headers has a shorter struct.
  DtypeChangeOptions all = DTYPE_CHANGE_OPTIONS_INIT;
  if (options)
    memcpy(&all, options,
           options->size < sizeof all ? options->size : sizeof all);
  if ((options && options->size == 0) ||
      (unsigned)all.constants > DtypeConstantsError) {
    dtypeError(locOf(op),
               "invalid options: start from DTYPE_CHANGE_OPTIONS_INIT");
    return -1;
  }
  for (intptr_t i = 0; i < COUNT(dialects); ++i)
    mlirDialectHandleLoadDialect(dialects[i](), mlirOperationGetContext(op));

  Arena arena = {0};
  Program program = {.arena = &arena, .root = op};
  intptr_t changed = -1;
  if (!failed(checkRoot(op)) &&
      !failed(makePairs(&program, numTypes, from, to)))
    changed = planAndRewrite(&program, &all);
  dtypeSymbolTablesDestroy(&program.tables);
  dtypeArenaDestroy(&arena);
  return changed;
}
