// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// --dtype-vectorize-matrix-conversions: a matrix is cast column by column, for
// the targets that convert vectors but not matrices. The columns are cast
// either in place or in a helper function, one for each kind of conversion.

#include "conversions/Support/Pass.h"

#include "capi/Glue/Operations.h"
#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Map.h"
#include "conversions/Support/Patterns.h"
#include "conversions/Support/Symbols.h"
#include "conversions/Support/Types.h"
#include "conversions/Support/Vector.h"

#include "dtype-c/Dialect.h"
#include "mlir-c/Dialect/Func.h"
#include "mlir-c/Dialect/Vector.h"

#include <inttypes.h>
#include <stdio.h>

typedef enum Helpers { HelpersAuto, HelpersAlways, HelpersNever } Helpers;

typedef struct Vectorizer {
  Helpers mode;
  MlirOperation root;
  Arena arena;
  SymbolTables tables;
  /// From the key of a conversion to the name of its helper.
  Map helpers;
  /// The set of the calls that stand for a cast, and so have no effects.
  Map calls;
} Vectorizer;

static bool isMatrix(MlirType type) {
  return dtypeTypeIsAMatrix(type) ||
         (mlirTypeIsAVector(type) && mlirShapedTypeGetRank(type) == 2 &&
          !mlirVectorTypeIsScalable(type));
}

/// Side 0 counts the columns, and side 1 the rows.
static int64_t sideOf(MlirType matrix, int side) {
  return dtypeTypeIsAMatrix(matrix) ? dtypeTypeGetSpec(matrix).shape[side]
                                    : mlirShapedTypeGetDimSize(matrix, side);
}

static MlirType columnOf(MlirType matrix) {
  if (!dtypeTypeIsAMatrix(matrix))
    return innerTypeOf(matrix, 1);
  return dtypeVectorTypeGet(mlirTypeGetContext(matrix),
                            dtypeTypeGetKind(matrix), sideOf(matrix, 1));
}

static Label elementNameOf(MlirType matrix) {
  Label name = {""};
  if (dtypeTypeGetKind(matrix) == DtypeKindUnknown)
    return dtypeTypeLabel(elementOf(matrix));
  dtypeLabelAppend(str(dtypeKindGetName(dtypeTypeGetKind(matrix))), &name);
  return name;
}

/// Repeats `cast`, with all its flags, on one column.
static MlirValue castColumn(Builder *b, MlirOperation cast, MlirValue column) {
  MlirOperation copy = mlirRewriterBaseClone(b->rewriter, cast);
  mlirOperationSetOperand(copy, 0, column);
  mlirValueSetType(resultOf(copy, 0), columnOf(typeOf(resultOf(cast, 0))));
  return resultOf(copy, 0);
}

static MlirValue convertWithDtype(Builder *b, MlirOperation cast,
                                  MlirValue matrix) {
  Vectorizer *v = b->state;
  int64_t count = sideOf(typeOf(matrix), 0);
  MlirValue *columns = NEW(&v->arena, MlirValue, count);
  for (int64_t i = 0; i < count; ++i) {
    MlirValue column = buildValueWith(
        b, "dtype.extract", columnOf(typeOf(matrix)), VALUES(matrix),
        ATTRS({"position", mlirDenseI64ArrayGet(b->context, 1, &i)}));
    columns[i] = castColumn(b, cast, column);
  }
  return buildValue(b, "dtype.construct", typeOf(resultOf(cast, 0)),
                    (Values){columns, count});
}

/// Upstream's casts stay in upstream's dialects.
static MlirValue convertWithVector(Builder *b, MlirOperation cast,
                                   MlirValue matrix) {
  MlirValue result = dtypeBuildBits(b, typeOf(resultOf(cast, 0)), 0);
  for (int64_t i = 0; i < sideOf(typeOf(matrix), 0); ++i)
    result = insertAt(b, castColumn(b, cast, extractAt(b, matrix, 1, &i)),
                      result, 1, &i);
  return result;
}

static MlirValue convert(Builder *b, MlirOperation cast, MlirValue matrix) {
  return isA(cast, "dtype.cast") ? convertWithDtype(b, cast, matrix)
                                 : convertWithVector(b, cast, matrix);
}

static MlirType signatureFor(Builder *b, MlirOperation cast) {
  MlirType from = typeOf(operandOf(cast, 0)), to = typeOf(resultOf(cast, 0));
  return mlirFunctionTypeGet(b->context, 1, &from, 1, &to);
}

/// Returns the helper's name, which the symbol table makes unique.
static MlirAttribute buildHelper(Builder *b, MlirOperation cast,
                                 MlirOperation owner) {
  Vectorizer *v = b->state;
  MlirSymbolTable table = dtypeSymbolTablesGet(&v->arena, &v->tables, owner);
  MlirType from = typeOf(operandOf(cast, 0)), to = typeOf(resultOf(cast, 0));
  char name[3 * sizeof(Label)];
  snprintf(name, sizeof name, "convert_mat%" PRId64 "x%" PRId64 "_%s_%s%s",
           sideOf(from, 0), sideOf(from, 1), elementNameOf(from).text,
           elementNameOf(to).text,
           hasAttr(cast, "saturate") ? "_saturate" : "");
  mlirRewriterBaseSetInsertionPointToStart(b->rewriter, bodyOf(owner, 0));
  MlirOperation helper = dtypeBuild(
      b,
      (OpSpec){
          "func.func",
          .attrs = ATTRS(
              {"sym_name", mlirStringAttrGet(b->context, str(name))},
              {"sym_visibility", mlirStringAttrGet(b->context, str("private"))},
              {"function_type", mlirTypeAttrGet(signatureFor(b, cast))}),
          .regions = 1});
  MlirBlock body = dtypeBuildBlock(b, helper, 0, TYPES(from));
  buildEffect(b, "func.return",
              VALUES(convert(b, cast, mlirBlockGetArgument(body, 0))));
  insertBefore(b, cast);
  return mlirSymbolTableInsert(table, helper);
}

static MlirValue callHelper(Builder *b, MlirOperation cast,
                            MlirOperation owner) {
  Vectorizer *v = b->state;
  // Equal attributes are one object, so an array of them serves as a key.
  MlirAttribute parts[] = {i64Attr(b, (intptr_t)owner.ptr),
                           mlirTypeAttrGet(signatureFor(b, cast)),
                           dtypeOperationGetInherentAttributes(cast)};
  MlirAttribute key = mlirArrayAttrGet(b->context, COUNT(parts), parts);
  MlirAttribute name = {dtypeMapGet(&v->helpers, key.ptr)};
  if (mlirAttributeIsNull(name)) {
    name = buildHelper(b, cast, owner);
    dtypeMapSet(&v->arena, &v->helpers, key.ptr, name.ptr);
  }
  MlirAttribute callee =
      mlirFlatSymbolRefAttrGet(b->context, mlirStringAttrGetValue(name));
  MlirValue result =
      buildValueWith(b, "func.call", typeOf(resultOf(cast, 0)),
                     VALUES(operandOf(cast, 0)), ATTRS({"callee", callee}));
  dtypeMapSet(&v->arena, &v->calls, definingOp(result).ptr, cast.ptr);
  return result;
}

static bool wantsHelper(const Vectorizer *v, MlirOperation cast) {
  if (v->mode != HelpersAuto)
    return v->mode == HelpersAlways;
  MlirOperation source = definingOp(operandOf(cast, 0));
  return isSymbolTable(v->root) && !mlirOperationIsNull(source) &&
         !dtypeMapGet(&v->calls, source.ptr) &&
         !dtypeOperationIsEffectFree(source);
}

static MlirLogicalResult splitCast(Builder *b, MlirOperation op) {
  if (!isRegistered(op))
    return failure();
  MlirValue x = operandOf(op, 0);
  MlirType from = typeOf(x), to = typeOf(resultOf(op, 0));
  if (!isMatrix(from) || !isMatrix(to))
    return failure();
  // A cast between a matrix and its builtin spelling converts nothing.
  if (isA(op, "dtype.cast") && !hasAttr(op, "saturate") &&
      dtypeTypeGetKind(from) == dtypeTypeGetKind(to))
    return failure();
  return replaceOp(b, op,
                   wantsHelper(b->state, op)
                       ? callHelper(b, op, dtypeFindSymbolTable(op))
                       : convert(b, op, x));
}

static const Pattern patterns[] = {
    {"dtype.cast", splitCast},
    {"arith.extf", splitCast},
    {"arith.truncf", splitCast},
};

static MlirLogicalResult vectorize(MlirOperation root, DtypePassRun *run) {
  static const char *const modes[] = {"auto", "always", "never", NULL};
  int mode = dtypeOptionChoose(locOf(root), "helpers",
                               dtypePassRunGetOption(run, 0), modes);
  if (mode < 0)
    return failure();
  if (mode == HelpersAlways && !isSymbolTable(root))
    return dtypeError(locOf(root), "helpers=always must run on a module, where "
                                   "it can add functions");
  Vectorizer v = {mode, .root = root};
  dtypeApplyPatterns(root, patterns, COUNT(patterns), &v);
  dtypeSymbolTablesDestroy(&v.tables);
  dtypeArenaDestroy(&v.arena);
  return success();
}

static void addDialects(MlirDialectRegistry registry) {
  ADD_DIALECT(registry, func);
  ADD_DIALECT(registry, vector);
}

static const DtypePassOption options[] = {
    {"helpers", "auto",
     "When to convert in a function: always, never, or auto (if the operand "
     "comes from a call or an op with side effects)"},
};

static const DtypePassDescriptor descriptor = {
    .name = "DtypeVectorizeMatrixConversions",
    .argument = "dtype-vectorize-matrix-conversions",
    .summary = "Cast matrices column by column",
    .options = options,
    .numOptions = COUNT(options),
    .addDialects = addDialects,
    .run = vectorize,
};

DEFINE_PASS(DtypeVectorizeMatrixConversions, descriptor)
