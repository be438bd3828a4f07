// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A small compiler on dtype's C API. Its language is a formula in postfix
// notation over three inputs of different types:
//
//   compiler pixel gain '*' bias + norm
//
// It emits what the user wrote and lets promotion find the types. Then it runs
// the formula in f32 and in f16.
//
// `norm` is an op of its own dialect, calc. A profile tells dtype that it is a
// reduction, so its sum of squares stays in f32 instead of overflowing f16.

#include "dtype-c/Dtype.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/RegisterEverything.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STR mlirStringRefCreateFromCString

static void require(bool condition, const char *problem) {
  if (condition)
    return;
  fprintf(stderr, "compiler: error: %s\n", problem);
  exit(EXIT_FAILURE);
}

/// Builds an op with one result, at the insertion point of `b`.
static MlirValue build(MlirRewriterBase b, MlirLocation loc, const char *name,
                       int numOperands, const MlirValue *operands,
                       MlirType type) {
  MlirOperationState state = mlirOperationStateGet(STR(name), loc);
  mlirOperationStateAddOperands(&state, numOperands, operands);
  mlirOperationStateAddResults(&state, 1, &type);
  return mlirOperationGetResult(
      mlirRewriterBaseInsert(b, mlirOperationCreate(&state)), 0);
}

static void setAttribute(MlirOperationState *state, const char *name,
                         MlirAttribute value) {
  MlirNamedAttribute attribute = mlirNamedAttributeGet(
      mlirIdentifierGet(mlirAttributeGetContext(value), STR(name)), value);
  mlirOperationStateAddAttributes(state, 1, &attribute);
}

//===----------------------------------------------------------------------===//
// The front end
//===----------------------------------------------------------------------===//

enum { NumInputs = 3, MaxDepth = 64 };
static const int64_t length = 4;

static const char *const inputNames[NumInputs] = {"pixel", "gain", "bias"};

static const struct {
  const char *word, *op;
} operators[] = {{"+", "dtype.add"},
                 {"-", "dtype.sub"},
                 {"*", "dtype.mul"},
                 {"/", "dtype.div"}};

typedef struct Stack {
  MlirValue values[MaxDepth];
  int size;
} Stack;

static MlirValue *pop(Stack *stack, int count) {
  require(stack->size >= count, "an operand is missing");
  return &stack->values[stack->size -= count];
}

static MlirType arrayOf(MlirType element) {
  return mlirRankedTensorTypeGet(1, &length, element, mlirAttributeGetNull());
}

static MlirValue emitWord(MlirRewriterBase b, Stack *stack, const char *word) {
  MlirContext context = mlirRewriterBaseGetContext(b);
  MlirLocation loc = mlirLocationNameGet(context, STR(word), (MlirLocation){0});
  for (int i = 0; i < NumInputs; ++i)
    if (strcmp(word, inputNames[i]) == 0)
      return mlirBlockGetArgument(mlirRewriterBaseGetInsertionBlock(b), i);
  for (size_t i = 0; i < sizeof operators / sizeof *operators; ++i)
    if (strcmp(word, operators[i].word) == 0)
      return build(b, loc, operators[i].op, 2, pop(stack, 2),
                   dtypeUnknownTypeGet(context));
  require(strcmp(word, "norm") == 0, "unknown word");
  MlirType f32 = mlirF32TypeGet(context);
  MlirValue array = build(b, loc, "dtype.cast", 1, pop(stack, 1), arrayOf(f32));
  return build(b, loc, "calc.norm", 1, &array, f32);
}

/// Wraps `body` in `func.func @formula`, in a new module.
static MlirModule wrapInModule(MlirLocation loc, MlirBlock body,
                               MlirType type) {
  MlirContext context = mlirLocationGetContext(loc);
  MlirRegion region = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(region, body);
  MlirOperationState state = mlirOperationStateGet(STR("func.func"), loc);
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  setAttribute(&state, "sym_name", mlirStringAttrGet(context, STR("formula")));
  setAttribute(&state, "function_type", mlirTypeAttrGet(type));
  MlirModule module = mlirModuleCreateEmpty(loc);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(module),
                                mlirOperationCreate(&state));
  return module;
}

static MlirModule parseFormula(MlirContext context, char **words) {
  MlirLocation loc = mlirLocationUnknownGet(context);
  MlirType inputs[NumInputs] = {
      arrayOf(dtypeKindGetBuiltinType(context, DtypeKindU8)),
      arrayOf(dtypeKindGetBuiltinType(context, DtypeKindF32)),
      dtypeScalarTypeGet(context, DtypeKindI16)};
  MlirBlock body =
      mlirBlockCreate(NumInputs, inputs, (MlirLocation[]){loc, loc, loc});
  MlirRewriterBase b = mlirIRRewriterCreate(context);
  mlirRewriterBaseSetInsertionPointToEnd(b, body);

  Stack stack = {.size = 0};
  for (; *words; ++words) {
    MlirValue value = emitWord(b, &stack, *words);
    require(stack.size < MaxDepth, "the formula is too deep");
    stack.values[stack.size++] = value;
  }
  require(stack.size == 1, "a formula gives one value");
  MlirOperationState state = mlirOperationStateGet(STR("func.return"), loc);
  mlirOperationStateAddOperands(&state, 1, stack.values);
  mlirRewriterBaseInsert(b, mlirOperationCreate(&state));
  mlirIRRewriterDestroy(b);

  MlirType result = mlirValueGetType(stack.values[0]);
  return wrapInModule(
      loc, body, mlirFunctionTypeGet(context, NumInputs, inputs, 1, &result));
}

//===----------------------------------------------------------------------===//
// The calc dialect: its profile, and its lowering
//===----------------------------------------------------------------------===//

static const DtypeOpProfile calcOps[] = {
    {.names = "norm", .role = DtypeRoleReduction}};

static const DtypeProfile calcProfile = {
    .dialect = "calc", .ops = calcOps, .numOps = 1, .acceptsAnyType = true};

/// norm(x) = sqrt(x . x), in whichever types the op has by now.
static MlirLogicalResult lowerNorm(MlirRewritePattern pattern, MlirOperation op,
                                   MlirPatternRewriter rewriter, void *data) {
  (void)pattern, (void)data;
  MlirRewriterBase b = mlirPatternRewriterAsBase(rewriter);
  MlirLocation loc = mlirOperationGetLocation(op);
  MlirValue x = mlirOperationGetOperand(op, 0);
  MlirType type = mlirValueGetType(mlirOperationGetResult(op, 0));
  mlirRewriterBaseSetInsertionPointBefore(b, op);
  MlirValue dot = build(b, loc, "dtype.matmul", 2, (MlirValue[]){x, x}, type);
  MlirValue root = build(b, loc, "dtype.sqrt", 1, &dot, type);
  mlirRewriterBaseReplaceOpWithValues(b, op, 1, &root);
  return mlirLogicalResultSuccess();
}

static void lowerCalc(MlirModule module) {
  MlirContext context = mlirModuleGetContext(module);
  MlirRewritePatternSet set = mlirRewritePatternSetCreate(context);
  MlirRewritePatternCallbacks callbacks = {.matchAndRewrite = lowerNorm};
  mlirRewritePatternSetAdd(set, mlirOpRewritePatternCreate(STR("calc.norm"), 1,
                                                           context, callbacks,
                                                           NULL, 0, NULL));
  MlirFrozenRewritePatternSet frozen = mlirFreezeRewritePattern(set);
  mlirWalkAndApplyPatterns(mlirModuleGetOperation(module), frozen);
  mlirFrozenRewritePatternSetDestroy(frozen);
  mlirRewritePatternSetDestroy(set);
}

//===----------------------------------------------------------------------===//
// The back end
//===----------------------------------------------------------------------===//

static void inferTypes(MlirModule module) {
  MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
  mlirPassManagerAddOwnedPass(manager, mlirCreateDtypePromote());
  require(mlirLogicalResultIsSuccess(
              mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module))),
          "the formula has no type");
  mlirPassManagerDestroy(manager);
}

/// The signature stays, so the same inputs serve both precisions.
static void narrow(MlirModule module) {
  MlirType from = mlirF32TypeGet(mlirModuleGetContext(module));
  MlirType to = mlirF16TypeGet(mlirModuleGetContext(module));
  DtypeChangeOptions options = DTYPE_CHANGE_OPTIONS_INIT;
  options.keepBoundary = true;
  require(dtypeChangeType(mlirModuleGetOperation(module), 1, &from, &to,
                          &options) >= 0,
          "the precision cannot change");
}

static void print(const char *title, const DtypeTensor *tensor) {
  DtypeTensor *doubles = dtypeTensorCreateCast(tensor, DtypeKindF64, false);
  require(doubles, "out of memory");
  const double *values = dtypeTensorGetData(doubles);
  printf("%s:", title);
  for (int64_t i = 0; i < dtypeTensorGetNumElements(doubles); ++i)
    printf(" %g", values[i]);
  printf("\n");
  dtypeTensorDestroy(doubles);
}

static void run(const char *title, MlirModule module) {
  uint8_t pixel[] = {255, 200, 100, 7};
  float gain[] = {1.1F, 1.2F, 1.3F, 1.4F};
  int16_t bias = -3;
  DtypeTensor *inputs[NumInputs] = {
      dtypeTensorCreateFromData(DtypeKindU8, 1, &length, NULL, pixel, NULL,
                                NULL),
      dtypeTensorCreateFromData(DtypeKindF32, 1, &length, NULL, gain, NULL,
                                NULL),
      dtypeTensorCreateFromData(DtypeKindI16, 0, NULL, NULL, &bias, NULL,
                                NULL)};

  DtypeEngine *engine = dtypeEngineCreate(module, NULL, NULL);
  require(engine, "the formula does not compile");
  const DtypeFunction *formula = dtypeEngineLookup(engine, STR("formula"));
  DtypeTensor *result = NULL;
  require(formula && mlirLogicalResultIsSuccess(dtypeFunctionInvoke(
                         formula, NumInputs, inputs, 1, &result)),
          "the formula does not run");
  print(title, result);

  dtypeTensorDestroy(result);
  dtypeEngineDestroy(engine);
  for (int i = 0; i < NumInputs; ++i)
    dtypeTensorDestroy(inputs[i]);
}

static MlirContext createContext(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirContextGetOrLoadDialect(context, STR("func"));
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__dtype__(), context);
  mlirContextSetAllowUnregisteredDialects(context, true);
  dtypeContextAddProfile(context, &calcProfile);
  return context;
}

int main(int argc, char **argv) {
  require(argc > 1, "give a formula, such as: pixel gain '*' bias + norm");
  MlirContext context = createContext();
  for (int isNarrow = 0; isNarrow < 2; ++isNarrow) {
    MlirModule module = parseFormula(context, argv + 1);
    inferTypes(module);
    if (isNarrow)
      narrow(module);
    lowerCalc(module);
    run(isNarrow ? "f16" : "f32", module);
    mlirModuleDestroy(module);
  }
  mlirContextDestroy(context);
  return EXIT_SUCCESS;
}
