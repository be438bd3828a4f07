// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the program, finds its entry, and runs the passes that options ask for.

#include "tools/dtype-run/Program.h"

#include "conversions/Support/IR.h"
#include "dtype-c/Dtype.h"
#include "tools/dtype-run/Diagnostics.h"
#include "tools/dtype-run/Files.h"
#include "tools/dtype-run/Support.h"

#include "mlir-c/Conversion.h"
#include "mlir-c/RegisterEverything.h"
#include "mlir-c/Transforms.h"
#include "llvm-c/Core.h"

#include <stdlib.h>

MlirContext createContext(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dtype__(), registry);
  // Idle threads would only disturb the timing.
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  printDiagnostics(context);
  return context;
}

static MlirModule readProgram(MlirContext context, const char *path) {
  LLVMMemoryBufferRef file = readFile(path);
  MlirModule module = dtypeModuleCreateParse(
      context,
      mlirStringRefCreate(LLVMGetBufferStart(file), LLVMGetBufferSize(file)),
      str(strcmp(path, "-") == 0 ? "<stdin>" : path));
  LLVMDisposeMemoryBuffer(file);
  if (mlirModuleIsNull(module))
    exit(EXIT_FAILURE);
  return module;
}

static void runPass(MlirModule module, MlirPass pass) {
  MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
  mlirPassManagerAddOwnedPass(manager, pass);
  if (failed(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module))))
    exit(EXIT_FAILURE);
  mlirPassManagerDestroy(manager);
}

static MlirPass withOptions(MlirPass pass, const char *flag, const char *text) {
  char *reason;
  size_t size;
  FILE *stream = checked(open_memstream(&reason, &size));
  MlirLogicalResult result =
      dtypePassParseOptions(pass, str(text), writePiece, stream);
  fclose(stream);
  if (failed(result))
    fatal("%s: %.*s", flag, (int)strcspn(reason, "\n"), reason);
  free(reason);
  return pass;
}

/// Returns the name of a function that has a body, and null for any other op.
static const char *definedName(MlirOperation op) {
  if ((!isA(op, "func.func") && !isA(op, "llvm.func")) ||
      mlirBlockIsNull(bodyOf(op, 0)))
    return NULL;
  return mlirStringAttrGetValue(attrOf(op, "sym_name")).data;
}

static bool definesFunction(MlirOperation module) {
  FOR_EACH_OP (op, bodyOf(module, 0))
    if (definedName(op) || (isA(op, "builtin.module") && definesFunction(op)))
      return true;
  return false;
}

/// If one nested module has all the functions, as it does beside a transform
/// script, that module is the program.
static MlirModule unnest(MlirModule module) {
  MlirOperation inner = {NULL};
  FOR_EACH_OP (op, mlirModuleGetBody(module)) {
    bool isProgram = isA(op, "builtin.module") && definesFunction(op);
    if (definedName(op) || (isProgram && !mlirOperationIsNull(inner)))
      return module;
    if (isProgram)
      inner = op;
  }
  if (mlirOperationIsNull(inner))
    return module;
  mlirOperationRemoveFromParent(inner);
  mlirModuleDestroy(module);
  return unnest(mlirModuleFromOperation(inner));
}

MlirModule loadProgram(MlirContext context, const Options *options) {
  MlirModule module = unnest(readProgram(context, options->file));
  runPass(module, withOptions(mlirCreateDtypePromote(), "--promote",
                              options->promote ? options->promote : ""));
  return module;
}

/// A step of the FNV-1a hash.
static void hashPiece(MlirStringRef piece, void *data) {
  uint64_t *hash = data;
  for (size_t i = 0; i < piece.length; ++i)
    *hash = (*hash ^ (unsigned char)piece.data[i]) * 0x100000001b3;
}

/// Hashes the text of a module. The types of large constants stand for them.
static uint64_t fingerprint(MlirModule module) {
  uint64_t hash = 0xcbf29ce484222325;
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsElideLargeElementsAttrs(flags, 0);
  mlirOpPrintingFlagsElideLargeResourceString(flags, 0);
  mlirOperationPrintWithFlags(mlirModuleGetOperation(module), flags, hashPiece,
                              &hash);
  mlirOpPrintingFlagsDestroy(flags);
  return hash;
}

MlirModule createChanged(MlirModule module, const char *passOptions) {
  MlirModule copy = mlirModuleFromOperation(
      mlirOperationClone(mlirModuleGetOperation(module)));
  runPass(copy,
          withOptions(mlirCreateDtypeChangeType(), "--change", passOptions));
  // Otherwise a wrong `from` would look like a change without any error.
  if (fingerprint(copy) == fingerprint(module))
    fprintf(stderr, "dtype-run: warning: '%s' changes nothing in the program\n",
            passOptions);
  return copy;
}

static _Noreturn void listFunctions(MlirModule module, const char *problem) {
  enum { MaxListed = 20 };
  fprintf(stderr, "dtype-run: error: %s\n", problem);
  int count = 0;
  FOR_EACH_OP (op, mlirModuleGetBody(module)) {
    if (!definedName(op) || ++count > MaxListed)
      continue;
    fprintf(stderr, "  @%s: ", definedName(op));
    mlirAttributePrint(attrOf(op, "function_type"), writePiece, stderr);
    fputc('\n', stderr);
  }
  if (count > MaxListed)
    fprintf(stderr, "  and %d more\n", count - MaxListed);
  exit(EXIT_FAILURE);
}

const char *chooseEntry(MlirModule module, const char *name) {
  MlirOperation named = {NULL}, lastPublic = {NULL};
  intptr_t numDefined = 0, numPublic = 0;
  FOR_EACH_OP (op, mlirModuleGetBody(module)) {
    if (!definedName(op))
      continue;
    ++numDefined;
    if (strcmp(definedName(op), name ? name : "main") == 0)
      named = op;
    if (isPublic(op)) {
      lastPublic = op;
      ++numPublic;
    }
  }
  MlirOperation entry = !name && numPublic == 1 ? lastPublic : named;
  if (!numDefined)
    fatal("the module defines no function%s",
          definesFunction(mlirModuleGetOperation(module))
              ? " outside its nested modules"
              : "");
  if (mlirOperationIsNull(entry))
    listFunctions(
        module, name ? formatText("no function @%s is defined; there are", name)
                     : "choose a function with --entry");
  mlirOperationRemoveAttributeByName(entry, str("sym_visibility"));
  return definedName(entry);
}

void isolateEntry(MlirModule module, const char *entry,
                  const Options *options) {
  MlirAttribute hidden =
      mlirStringAttrGet(mlirModuleGetContext(module), str("private"));
  FOR_EACH_OP (op, mlirModuleGetBody(module))
    if (definedName(op) && strcmp(definedName(op), entry) != 0)
      mlirOperationSetAttributeByName(op, str("sym_visibility"), hidden);
  if (options->checkBounds) {
    runPass(module, mlirCreateConversionLowerAffinePass());
    runPass(module, mlirCreateTransformsGenerateRuntimeVerification());
  }
}
