// Any text after `!dtype.` or `dtype.constant` is refused with an error, or
// gives IR that prints and parses back to the same.
//
// REQUIRES: libfuzzer
// RUN: %fuzz_cc %s %libdtype -o %t
// RUN: rm -rf %t.corpus && mkdir %t.corpus
// RUN: %t -seed=1 -runs=3000 -max_len=128 %t.corpus %S/Inputs/syntax

#include "dtype-c/Dtype.h"

#include "mlir-c/Diagnostics.h"

#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static MlirContext context;
static int numErrors;

static MlirLogicalResult countError(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  numErrors += mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError;
  return mlirLogicalResultSuccess();
}

static void append(MlirStringRef piece, void *file) {
  fwrite(piece.data, 1, piece.length, file);
}

/// Returns the printed form of `text`, or null.
static char *reprint(const char *text) {
  numErrors = 0;
  MlirModule module =
      dtypeModuleCreateParse(context, mlirStringRefCreateFromCString(text),
                             mlirStringRefCreateFromCString("input"));
  assert(numErrors || !mlirModuleIsNull(module));
  if (mlirModuleIsNull(module))
    return NULL;
  char *printed;
  size_t size;
  FILE *stream = open_memstream(&printed, &size);
  mlirOperationPrint(mlirModuleGetOperation(module), append, stream);
  fclose(stream);
  mlirModuleDestroy(module);
  return printed;
}

static void check(const char *format, const uint8_t *data, int size) {
  char text[512];
  snprintf(text, sizeof text, format, size, data);
  char *first = reprint(text), *second = first ? reprint(first) : NULL;
  assert(!first || (second && strcmp(first, second) == 0));
  free(first);
  free(second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (mlirContextIsNull(context)) {
    context = mlirContextCreateWithThreading(false);
    mlirDialectHandleLoadDialect(mlirGetDialectHandle__dtype__(), context);
    mlirContextAttachDiagnosticHandler(context, countError, NULL, NULL);
  }
  check("unrealized_conversion_cast to !dtype.%.*s", data, size);
  check("dtype.constant %.*s", data, size);
  return 0;
}
