// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// --dtype-promote: infer, check, and only then rewrite.

#include "conversions/Support/Pass.h"

#include "capi/Glue/Dialect.h"
#include "conversions/Promote/Graph.h"
#include "conversions/Support/Builder.h"
#include "conversions/Support/Diagnostics.h"
#include "dialect/Rules/Fold.h"

#include "dtype-c/Dialect.h"

static MlirValue buildAs(Builder *b, const char *name, DtypeTypeSpec type,
                         MlirValue x) {
  return buildValue(b, name, dtypeTypeGetUnchecked(b->context, &type),
                    VALUES(x));
}

/// Loads, casts and broadcasts `x`, in that order and as far as `to` needs it.
static MlirValue coerce(Builder *b, MlirValue x, const DtypeTypeSpec *to) {
  DtypeTypeSpec from = dtypeTypeGetSpec(typeOf(x));
  if (from.form == DtypeFormPointer && to->form != DtypeFormPointer) {
    from = dtypeSpecLoaded(&from);
    x = buildAs(b, "dtype.load", from, x);
  }
  if (from.form != DtypeFormScalar || to->form == DtypeFormScalar)
    return dtypeSpecEquivalent(&from, to) ? x
                                          : buildAs(b, "dtype.cast", *to, x);
  if (from.kind != to->kind)
    x = buildAs(b, "dtype.cast", dtypeSpecWithKind(&from, to->kind), x);
  return buildAs(b, "dtype.construct", *to, x);
}

/// The same, but down to the spelling of the type.
static MlirValue coerceExactly(Builder *b, MlirValue x, MlirType type) {
  if (mlirTypeEqual(typeOf(x), type))
    return x;
  DtypeTypeSpec to = dtypeTypeGetSpec(type);
  MlirValue result = coerce(b, x, &to);
  if (mlirValueEqual(result, x))
    return buildValue(b, "dtype.cast", type, VALUES(x));
  if (isA(definingOp(result), "dtype.load"))
    return coerceExactly(b, result, type);
  mlirValueSetType(result, type);
  return result;
}

static void makeExplicit(Graph *graph, Builder *b, MlirOperation op) {
  DtypeOp rule;
  DtypePlan plan;
  dtypeGraphDescribe(graph, op, &rule);
  dtypeOpPlan(&rule, graph->options.lattice, &plan);
  b->loc = locOf(op);
  insertBefore(b, op);
  for (size_t i = 0; i < rule.numOperands; ++i) {
    DtypeTypeSpec wanted = dtypeOpGetExplicitOperand(&rule, &plan, i);
    if (!dtypeSpecEquivalent(&rule.operands[i], &wanted))
      mlirOperationSetOperand(op, i, coerce(b, operandOf(op, i), &wanted));
  }
  if (numResults(op) == 0 || dtypeSpecEquivalent(&plan.result, &rule.result))
    return;
  MlirValue result = resultOf(op, 0);
  insertAfter(b, op);
  MlirValue cast = buildValue(b, "dtype.cast", typeOf(result), VALUES(result));
  mlirRewriterBaseReplaceAllUsesExcept(b->rewriter, result, cast,
                                       definingOp(cast));
  mlirValueSetType(result, dtypeTypeGetUnchecked(b->context, &plan.result));
}

static void setSignature(Graph *graph, const Function *function) {
  MlirType signature = signatureOf(function->op);
  intptr_t inputs = mlirFunctionTypeGetNumInputs(signature);
  intptr_t results = mlirFunctionTypeGetNumResults(signature);
  MlirType *types = NEW(&graph->arena, MlirType, inputs + results);
  for (intptr_t i = 0; i < inputs + results; ++i)
    types[i] = function->nodes[i] ? leaderOf(function->nodes[i])->type
                                  : parameterOf(signature, i);
  signature = mlirFunctionTypeGet(mlirTypeGetContext(signature), inputs, types,
                                  results, types + inputs);
  dtypeFunctionSetSignature(function->op, signature);
  for (size_t i = 0; i < function->references.size; ++i)
    mlirValueSetType(function->references.items[i], signature);
}

static void castSources(Builder *b, const Node *junction) {
  for (size_t i = 0; i < junction->sources.size; ++i) {
    MlirOpOperand use = junction->sources.items[i];
    MlirOperation user = mlirOpOperandGetOwner(use);
    b->loc = locOf(user);
    insertBefore(b, user);
    mlirOperationSetOperand(
        user, mlirOpOperandGetOperandNumber(use),
        coerceExactly(b, mlirOpOperandGetValue(use), junction->type));
  }
}

static bool castsUnknown(MlirOperation op) {
  return isA(op, "dtype.cast") &&
         (dtypeTypeIsAUnknown(typeOf(operandOf(op, 0))) ||
          dtypeTypeIsAUnknown(typeOf(resultOf(op, 0))));
}

static void removeIfIdentity(Graph *graph, Builder *b, MlirOperation cast) {
  DtypeOp rule;
  dtypeGraphDescribe(graph, cast, &rule);
  if (mlirTypeEqual(typeOf(operandOf(cast, 0)), typeOf(resultOf(cast, 0))) &&
      dtypeCastIsIdentity(&rule))
    replaceOp(b, cast, operandOf(cast, 0));
}

static void rewrite(Graph *graph, MlirOperation root) {
  LIST(MlirOperation) casts = {0};
  for (size_t i = 0; i < graph->ops.size; ++i)
    if (castsUnknown(graph->ops.items[i]))
      PUSH(&graph->arena, casts, graph->ops.items[i]);
  for (size_t i = 0; i < graph->values.size; ++i) {
    MlirValue value = graph->values.items[i];
    mlirValueSetType(value, dtypeGraphGetType(graph, value));
  }
  for (size_t i = 0; i < graph->functions.size; ++i)
    setSignature(graph, graph->functions.items[i]);

  Builder b = dtypeBuilderCreate(root);
  for (size_t i = 0; i < graph->ops.size; ++i)
    makeExplicit(graph, &b, graph->ops.items[i]);
  for (size_t i = 0; i < graph->nodes.size; ++i)
    castSources(&b, graph->nodes.items[i]);
  for (size_t i = 0; i < casts.size; ++i)
    removeIfIdentity(graph, &b, casts.items[i]);
  dtypeBuilderDestroy(&b);
}

static MlirLogicalResult promoteGraph(Graph *graph, MlirOperation root) {
  dtypeGraphBuild(graph, root);
  if (graph->ops.size && !isRegistered(graph->ops.items[0]))
    return dtypeError(
        locOf(graph->ops.items[0]),
        "the dtype dialect was not registered when this op was made");
  if (graph->functions.size &&
      mlirOperationEqual(graph->functions.items[0]->op, root))
    return dtypeError(locOf(root), "cannot infer a signature apart from its "
                                   "callers; run the pass on the module");
  dtypeGraphSolve(graph);
  if (failed(dtypeGraphCheck(graph)))
    return failure();
  rewrite(graph, root);
  // An op of another dialect may object to the type that its operand now has.
  return !graph->nodes.size || mlirOperationVerify(root) ? success()
                                                         : failure();
}

MlirLogicalResult dtypePromote(MlirOperation root, PromoteOptions options) {
  Graph graph = {.options = options};
  MlirLogicalResult result = promoteGraph(&graph, root);
  dtypeArenaDestroy(&graph.arena);
  return result;
}

static const DtypePassOption options[] = {
    {"lattice", "svod", "The rules: svod, jax, numpy, torch or lossless"},
    {"strict", "false", "Refuse an implicit cast that can lose a value"},
};

static MlirLogicalResult promote(MlirOperation root, DtypePassRun *run) {
  const char *lattices[DtypeNumLattices + 1] = {0};
  for (DtypeLattice each = 0; each < DtypeNumLattices; ++each)
    lattices[each] = dtypeLatticeGetName(each);
  int lattice = dtypeOptionChoose(locOf(root), "lattice",
                                  dtypePassRunGetOption(run, 0), lattices);
  int strict =
      dtypeOptionFlag(locOf(root), "strict", dtypePassRunGetOption(run, 1));
  if (lattice < 0 || strict < 0)
    return failure();
  return dtypePromote(root, (PromoteOptions){lattice, strict});
}

static const DtypePassDescriptor descriptor = {
    .name = "DtypePromote",
    .argument = "dtype-promote",
    .summary = "Infer unknown types and make implicit conversions explicit",
    .options = options,
    .numOptions = COUNT(options),
    .run = promote,
};

DEFINE_PASS(DtypePromote, descriptor)
