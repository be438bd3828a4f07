// The engine: calls on the host's own memory, its symbols, and its refusals.
// RUN: %cc %s %libdtype -pthread -o %t && %t 2>&1 | FileCheck %s

#include "dtype-c/Dtype.h"

#include "mlir-c/RegisterEverything.h"

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <string.h>

#define SIZES(...) ((int64_t[]){__VA_ARGS__})

static const char program[] =
    "func.func private @host(f32) -> f32\n"
    "func.func @apply(%in: memref<?xf32>, %out: memref<?xf32>) {\n"
    "  linalg.map ins(%in : memref<?xf32>) outs(%out : memref<?xf32>)\n"
    "    (%x: f32, %old: f32) {\n"
    "      %y = func.call @host(%x) : (f32) -> f32\n"
    "      linalg.yield %y : f32\n"
    "    }\n"
    "  return\n"
    "}\n"
    "func.func @set(%t: tensor<2xf32>, %x: f32) -> tensor<2xf32> {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %r = tensor.insert %x into %t[%c0] : tensor<2xf32>\n"
    "  return %r : tensor<2xf32>\n"
    "}\n"
    "func.func @mixed(%a: ui8, %b: i8) -> !dtype.unknown {\n"
    "  %r = dtype.add %a, %b : (ui8, i8) -> !dtype.unknown\n"
    "  return %r : !dtype.unknown\n"
    "}\n";

static MlirStringRef str(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static float negate(float x) { return -x; }

static void *resolve(const char *name, void *address) {
  return strcmp(name, "host") == 0 ? address : NULL;
}

static DtypeTensor *borrow(float *data, int64_t size, int64_t stride) {
  return dtypeTensorCreateFromData(DtypeKindF32, size ? 1 : 0, &size, &stride,
                                   data, NULL, NULL);
}

static void testBuffers(const DtypeFunction *apply) {
  const DtypeParameter *first = dtypeFunctionGetArgument(apply, 0);
  assert(first->kind == DtypeKindF32 && first->shape[0] == DTYPE_DYNAMIC);
  assert(!first->isWritten && dtypeFunctionGetArgument(apply, 1)->isWritten);
  assert(!dtypeFunctionGetArgument(apply, 2));

  // Neither is contiguous: the one runs backwards, and the other has gaps.
  static const float in[] = {1, 2};
  float out[] = {9, 9, 9};
  DtypeTensor *arguments[] = {borrow((float *)in + 1, 2, -1),
                              borrow(out, 2, 2)};
  assert(dtypeFunctionInvoke(apply, 2, arguments, 0, NULL).value);
  assert(out[0] == -2 && out[1] == 9 && out[2] == -1);
  dtypeTensorDestroy(arguments[1]);

  // CHECK: error: @apply has type (memref<?xf32>, memref<?xf32>) -> (),
  // CHECK-SAME: but is called with 1 arguments and 0 results
  assert(!dtypeFunctionInvoke(apply, 1, arguments, 0, NULL).value);
  // CHECK: error: @apply has type {{.*}}, but argument 1 is 2x3xf64
  arguments[1] = dtypeTensorCreate(DtypeKindF64, 2, SIZES(2, 3));
  assert(!dtypeFunctionInvoke(apply, 2, arguments, 0, NULL).value);
  dtypeTensorDestroy(arguments[0]);
  dtypeTensorDestroy(arguments[1]);
}

/// A tensor is a value: the caller's is left as it was.
static void *callSet(void *set) {
  float pair[] = {1, 2}, x = 5;
  DtypeTensor *arguments[] = {borrow(pair, 2, 1), borrow(&x, 0, 0)}, *result;
  assert(dtypeFunctionInvoke(set, 2, arguments, 1, &result).value);
  assert(pair[0] == 1);
  dtypeTensorDestroy(arguments[0]);
  dtypeTensorDestroy(arguments[1]);
  return result;
}

static void refuseModule(MlirContext context, const char *text) {
  MlirModule module = dtypeModuleCreateParse(context, str(text), str("text"));
  assert(!dtypeEngineCreate(module, NULL, NULL));
  mlirModuleDestroy(module);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dtype__(), registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  MlirModule module = mlirModuleCreateParse(context, str(program));
  DtypeEngine *engine = dtypeEngineCreate(module, resolve, (void *)negate);
  mlirModuleDestroy(module);

  testBuffers(dtypeEngineLookup(engine, str("apply")));
  const DtypeFunction *mixed = dtypeEngineLookup(engine, str("mixed"));
  assert(dtypeFunctionGetResult(mixed, 0)->kind == DtypeKindI16);
  // CHECK: error: the module defines no public function @host
  assert(!dtypeEngineLookup(engine, str("host")));

  pthread_t threads[4];
  void *results[4], *set = (void *)dtypeEngineLookup(engine, str("set"));
  for (int i = 0; i < 4; ++i)
    pthread_create(&threads[i], NULL, callSet, set);
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], &results[i]);
  dtypeEngineDestroy(engine);
  for (int i = 0; i < 4; ++i) {
    float *values = dtypeTensorGetData(results[i]);
    assert(values[0] == 5 && values[1] == 2);
    dtypeTensorDestroy(results[i]);
  }

  // CHECK: "text":1:1{{.*}} error: unresolved symbol 'host'
  refuseModule(context, program);
  // CHECK: error: the engine does not run global constructors
  refuseModule(context, "llvm.func @f() { llvm.return }\n"
                        "llvm.mlir.global_ctors ctors = [@f], "
                        "priorities = [0 : i32], data = [#llvm.zero]");
  // CHECK: error: LLVM cannot compile the module: {{.*}}nonsense
  refuseModule(context, "llvm.func @f() {\n"
                        "  llvm.inline_asm has_side_effects \"nonsense\", \"\" "
                        ": () -> ()\n"
                        "  llvm.return\n"
                        "}");
  // CHECK: error: @f was not lowered to MLIR's default calling convention
  refuseModule(context, "func.func @f(%m: memref<2xf32>) "
                        "attributes {llvm.bareptr} { return }");
  mlirContextDestroy(context);
}
