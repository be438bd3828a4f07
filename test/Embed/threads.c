// Passes give the same output in several contexts on several threads as on one.
// In each threaded context, the pass manager also runs the modules in parallel.
//
// RUN: %cc %s %libdtype -pthread -o %t && %t

#define _GNU_SOURCE 1

#include "dtype-c/Dtype.h"

#include "mlir-c/RegisterEverything.h"

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STR mlirStringRefCreateFromCString

enum { NumThreads = 4, NumModules = 8 };

static const char part[] =
    "module {"
    "  func.func @f(%%t: tensor<%dxf64>, %%n: !dtype.scalar<u8>,"
    "               %%m: !dtype.matrix<2x2xf64>)"
    "      -> (!dtype.unknown, !dtype.matrix<2x2xf8E5M2>) {"
    "    %%p = dtype.mul %%t, %%n"
    "        : (tensor<%dxf64>, !dtype.scalar<u8>) -> !dtype.unknown"
    "    %%s = dtype.reduce add, %%p : (!dtype.unknown) -> !dtype.unknown"
    "    %%c = dtype.cast %%m"
    "        : !dtype.matrix<2x2xf64> to !dtype.matrix<2x2xf8E5M2>"
    "    return %%s, %%c : !dtype.unknown, !dtype.matrix<2x2xf8E5M2>"
    "  }"
    "}";

static const char pipeline[] =
    "builtin.module(dtype-promote,dtype-change-type{from=f64 to=bf16},"
    "dtype-vectorize-matrix-conversions{helpers=always},dtype-lower-to-std,"
    "dtype-expand-floats,dtype-lower-to-llvm)";

static void append(MlirStringRef piece, void *file) {
  fwrite(piece.data, 1, piece.length, file);
}

static MlirModule parse(MlirContext context) {
  char text[NumModules * sizeof part], *end = text;
  for (int i = 1; i <= NumModules; ++i)
    end += sprintf(end, part, i, i);
  return dtypeModuleCreateParse(context, STR(text), STR("parts"));
}

/// Returns the lowered text. The context has threads unless `threaded` is null.
static void *compile(void *threaded) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dtype__(), registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, threaded);
  mlirDialectRegistryDestroy(registry);

  MlirModule module = parse(context);
  assert(!mlirModuleIsNull(module));
  MlirOperation op = mlirModuleGetOperation(module);
  MlirPassManager manager = mlirPassManagerCreate(context);
  MlirLogicalResult added =
      mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(manager),
                                   STR(pipeline), append, stderr);
  MlirLogicalResult ran = mlirPassManagerRunOnOp(manager, op);
  assert(added.value && ran.value);

  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  mlirOperationPrint(op, append, stream);
  fclose(stream);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return text;
}

int main(void) {
  mlirRegisterDtypePasses();
  // The threads come first, so that they race for whatever is set up lazily.
  pthread_t threads[NumThreads];
  for (int i = 0; i < NumThreads; ++i)
    pthread_create(&threads[i], NULL, compile, threads);
  void *texts[NumThreads];
  for (int i = 0; i < NumThreads; ++i)
    pthread_join(threads[i], &texts[i]);

  char *expected = compile(NULL);
  assert(strstr(expected, "llvm.fmul") && !strstr(expected, "dtype."));
  for (int i = 0; i < NumThreads; ++i) {
    assert(strcmp(texts[i], expected) == 0);
    free(texts[i]);
  }
  free(expected);
}
