// With any text as its options, a pass fails with a reason or leaves valid IR.
// The first byte chooses the pass.
//
// REQUIRES: libfuzzer
// RUN: %fuzz_cc %s %libdtype -o %t
// RUN: rm -rf %t.corpus && mkdir %t.corpus
// RUN: %t -seed=1 -runs=1000 -max_len=128 -close_fd_mask=3 %t.corpus
// %S/Inputs/options

#include "dtype-c/Dtype.h"

#include "mlir-c/Diagnostics.h"
#include "mlir-c/RegisterEverything.h"

#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define STR mlirStringRefCreateFromCString

static MlirPass (*const passes[])(void) = {
    mlirCreateDtypeChangeType, mlirCreateDtypePromote,
    mlirCreateDtypeVectorizeMatrixConversions, mlirCreateDtypeExpandFloats};

static const char program[] =
    "func.func @f(%x: f64, %n: i32, %h: bf16) -> f64 {"
    "  %c = arith.constant 1.0e300 : f64"
    "  %w = arith.extf %h : bf16 to f64"
    "  %y = arith.addf %w, %c : f64"
    "  %z = dtype.mul %y, %n : (f64, i32) -> f64"
    "  return %z : f64"
    "}";

static MlirContext context;
static bool hasReason;

static void noteText(MlirStringRef text, void *unused) {
  (void)unused;
  hasReason |= text.length > 0;
}

static MlirLogicalResult noteError(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  hasReason |= mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError;
  return mlirLogicalResultSuccess();
}

static void createContext(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dtype__(), registry);
  context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirContextAttachDiagnosticHandler(context, noteError, NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // `report` would write files.
  if (size < 1 || memmem(data, size, "report", 6))
    return -1;
  if (mlirContextIsNull(context))
    createContext();
  MlirModule module = mlirModuleCreateParse(context, STR(program));
  MlirOperation op = mlirModuleGetOperation(module);
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirPassManagerEnableVerifier(manager, false);
  MlirPass pass = passes[data[0] % (sizeof passes / sizeof *passes)]();

  hasReason = false;
  MlirStringRef options = {(const char *)data + 1, size - 1};
  bool ok = dtypePassParseOptions(pass, options, noteText, NULL).value;
  mlirPassManagerAddOwnedPass(manager, pass);
  ok = ok && mlirPassManagerRunOnOp(manager, op).value;
  assert(ok ? mlirOperationVerify(op) : hasReason);

  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  return 0;
}
