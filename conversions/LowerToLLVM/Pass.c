// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// --dtype-lower-to-llvm: a flat list of stages, most of them upstream's passes.

#include "conversions/Support/Pass.h"
#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Patterns.h"

#include "dtype-c/Dialect.h"
#include "mlir-c/Conversion.h"
#include "mlir-c/Dialect/Bufferization.h"
#include "mlir-c/Dialect/Linalg.h"
#include "mlir-c/Dialect/MemRef.h"
#include "mlir-c/RegisterEverything.h"
#include "mlir-c/Transforms.h"

typedef struct Stage {
  MlirPass (*create)(void);
  const char *options;
} Stage;

static const Stage stages[] = {
    {mlirCreateLinalgConvertElementwiseToLinalgPass, ""},
    {mlirCreateBufferizationOneShotBufferizePass,
     "bufferize-function-boundaries allow-return-allocs-from-loops "
     "function-boundary-type-conversion=identity-layout-map"},
    {mlirCreateConversionConvertBufferizationToMemRefPass, ""},
    {mlirCreateLinalgConvertLinalgToLoopsPass, ""},
    {mlirCreateConversionConvertVectorToSCF, "full-unroll"},
    {mlirCreateMemRefExpandStridedMetadataPass, ""},
    {mlirCreateConversionLowerAffinePass, ""},
    {mlirCreateConversionConvertComplexToStandardPass, ""},
    {mlirCreateConversionSCFToControlFlowPass, ""},
    {mlirCreateConversionConvertVectorToLLVMPass, ""},
    {mlirCreateConversionFinalizeMemRefToLLVMConversionPass,
     "use-aligned-alloc"},
    {mlirCreateConversionConvertToLLVMPass, ""},
    {mlirCreateConversionReconcileUnrealizedCastsPass, ""},
};

static MlirLogicalResult runStage(MlirOperation module, DtypePassRun *run,
                                  Stage stage) {
  MlirPassManager manager = mlirPassManagerCreateOnOperation(
      mlirOperationGetContext(module), str(nameOf(module)));
  MlirPass pass = stage.create();
  Label error = {""};
  MlirLogicalResult result =
      dtypePassParseOptions(pass, str(stage.options), dtypeLabelAppend, &error);
  mlirPassManagerAddOwnedPass(manager, pass);
  result = failed(result)
               ? dtypeError(locOf(module), "%s", error.text)
               : dtypePassRunPipeline(
                     run, mlirPassManagerGetAsOpPassManager(manager), module);
  mlirPassManagerDestroy(manager);
  return result;
}

static bool isLeftover(MlirOperation op) {
  return !isA(op, "builtin.module") && strncmp(nameOf(op), "llvm.", 5) != 0;
}

static MlirLogicalResult runOnModule(MlirOperation module, DtypePassRun *run) {
  for (intptr_t i = 0; i < COUNT(stages); ++i)
    if (failed(runStage(module, run, stages[i])))
      return failure();
  MlirOperation left = dtypeFindOp(module, isLeftover);
  if (mlirOperationIsNull(left))
    return success();
  return dtypeError(locOf(left), "cannot lower '%s' to the llvm dialect",
                    nameOf(left));
}

static void addDialects(MlirDialectRegistry registry) {
  mlirRegisterAllDialects(registry);
  ADD_DIALECT(registry, dtype);
}

static const DtypePassOption options[] = {
    {"features", "",
     "LLVM's features of the target, such as +avx2,+f16c; none is portable"},
};

static const DtypePassDescriptor descriptor = {
    .name = "DtypeLowerToLLVM",
    .argument = "dtype-lower-to-llvm",
    .summary = "Lower a program to the llvm dialect alone",
    .options = options,
    .numOptions = COUNT(options),
    .addDialects = addDialects,
    .run = runOnModule,
};

DEFINE_PASS(DtypeLowerToLLVM, descriptor)
