// The type change as a plain function, and a host's profile.
// RUN: %cc %s %libdtype -o %t
// RUN: %t 2>&1 | FileCheck %s

#include "dtype-c/Dtype.h"

#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Dialect/Arith.h"
#include "mlir-c/Dialect/Func.h"

#include <stdio.h>

static MlirStringRef str(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static void print(MlirStringRef text, void *stream) {
  fwrite(text.data, 1, text.length, stream);
}

static MlirValue buildCast(MlirRewriterBase rewriter, MlirLocation loc,
                           MlirValue value, MlirType type, void *name) {
  MlirOperationState state = mlirOperationStateGet(str(name), loc);
  mlirOperationStateAddOperands(&state, 1, &value);
  mlirOperationStateAddResults(&state, 1, &type);
  MlirOperation op = mlirOperationCreate(&state);
  return mlirOperationGetResult(mlirRewriterBaseInsert(rewriter, op), 0);
}

static bool canCast(MlirType from, MlirType to, void *name) {
  (void)to, (void)name;
  return mlirTypeIsAOpaque(from);
}

static const DtypeOpProfile rows[] = {
    {.names = "exp* log", .role = DtypeRoleTranscendental},
    {.names = "add", .role = DtypeRoleSum},
};
static const DtypeProfile profile = {.dialect = "toy",
                                     .ops = rows,
                                     .numOps = 2,
                                     .buildCast = buildCast,
                                     .canCast = canCast,
                                     .userData = "toy.convert"};

static const char program[] =
    "func.func @f(%x: !toy.array<f32>) -> (!toy.array<f32>, f32) {\n"
    "  %e = \"toy.expm1\"(%x) : (!toy.array<f32>) -> !toy.array<f32>\n"
    "  %s = \"toy.add\"(%e, %x) : (!toy.array<f32>, !toy.array<f32>)\n"
    "      -> !toy.array<f32>\n"
    "  %big = arith.constant 1.0e9 : f32\n"
    "  return %s, %big : !toy.array<f32>, f32\n"
    "}";

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__func__(), context);
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__arith__(), context);
  dtypeContextAddProfile(context, &profile);
  MlirModule module = mlirModuleCreateParse(context, str(program));
  MlirOperation op = mlirModuleGetOperation(module);
  MlirType from = mlirF32TypeGet(context), to = mlirF16TypeGet(context);

  // CHECK: error: 'arith.constant' op constant 1e+09 does not fit f16
  // CHECK: refused: -1
  // CHECK-NOT: f16
  DtypeChangeOptions options = DTYPE_CHANGE_OPTIONS_INIT;
  options.constants = DtypeConstantsError;
  fprintf(stderr, "refused: %td\n",
          dtypeChangeType(op, 1, &from, &to, &options));
  mlirOperationPrint(op, print, stderr);

  // CHECK: error: invalid options: start from DTYPE_CHANGE_OPTIONS_INIT
  dtypeChangeType(op, 1, &from, &to, &(DtypeChangeOptions){0});
  // CHECK: error: cannot change to or from a null type
  dtypeChangeType(op, 1, &from, &(MlirType){NULL}, NULL);
  // CHECK: error: 'toy.expm1' op cannot be changed apart from what is around it
  MlirOperation function =
      mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0));
  dtypeChangeType(mlirBlockGetFirstOperation(body), 1, &from, &to, NULL);

  // CHECK: "op": "toy.expm1", "reason": "transcendentals"
  // CHECK: changed: 2
  // CHECK: "toy.convert"(%arg0) : (!toy.array<f16>) -> !toy.array<f32>
  // CHECK: "toy.add"{{.*}} -> !toy.array<f32>
  // CHECK: "toy.convert"{{.*}} -> !toy.array<f16>
  options.constants = DtypeConstantsClamp;
  options.report = print;
  options.reportData = stderr;
  fprintf(stderr, "changed: %td\n",
          dtypeChangeType(op, 1, &from, &to, &options));
  mlirOperationPrint(op, print, stderr);

  bool valid = mlirOperationVerify(op);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return !valid;
}
