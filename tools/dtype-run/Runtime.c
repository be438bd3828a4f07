// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Resolves the program's external functions, and catches its signals.

#include "tools/dtype-run/Runtime.h"

#include "conversions/Support/IR.h"
#include "tools/dtype-run/Diagnostics.h"
#include "tools/dtype-run/Support.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void loadLibraries(Words paths) {
  for (intptr_t i = 0; i < paths.size; ++i) {
    // Given a bare name, dlopen searches everywhere but the current folder.
    const char *name = paths.items[i];
    bool isHere = !strchr(name, '/') && access(name, F_OK) == 0;
    char *path = formatText("%s%s", isHere ? "./" : "", name);
    if (!dlopen(path, RTLD_NOW | RTLD_GLOBAL))
      fatal("cannot load %s", dlerror());
    free(path);
  }
}

/// MLIR lowers `cf.assert` to `puts` and `abort`. This first character tells an
/// assertion's message from the program's own output.
enum { AssertionMark = '\x01' };

static MlirWalkResult markAssertion(MlirOperation op, void *unused) {
  (void)unused;
  if (!isA(op, "cf.assert"))
    return MlirWalkResultAdvance;
  char *text;
  size_t size;
  FILE *stream = checked(open_memstream(&text, &size));
  fputc(AssertionMark, stream);
  printLocation(stream, locOf(op));
  fputs("error: assertion failed: ", stream);
  writePiece(mlirStringAttrGetValue(attrOf(op, "msg")), stream);
  fclose(stream);
  mlirOperationSetAttributeByName(
      op, str("msg"),
      mlirStringAttrGet(mlirOperationGetContext(op), str(text)));
  free(text);
  return MlirWalkResultAdvance;
}

static int putsOrFail(const char *text) {
  if (text[0] != AssertionMark)
    return puts(text);
  fflush(stdout);
  fprintf(stderr, "%s\n", text + 1);
  _exit(EXIT_FAILURE);
}

static const struct {
  int signal;
  const char *cause;
} traps[] = {
    {SIGFPE, "an integer division by zero, or one that overflows"},
    {SIGSEGV, "an invalid memory access: a buffer may be too small "
              "(--check-bounds finds where), or the stack overflowed"},
    {SIGBUS, "an invalid memory access"},
    {SIGILL, "a trap or an illegal instruction"},
    {SIGTRAP, "a trap"},
    {SIGABRT, "a call to abort"},
};

static const char *volatile running;

/// The program itself caused this, so all that stdio can be in the middle of is
/// the program's own printing.
static _Noreturn void reportStop(const char *cause) {
  fflush(stdout);
  fprintf(stderr, "dtype-run: error: %s was stopped by %s\n", running, cause);
  _exit(EXIT_FAILURE);
}

static void reportTrap(int signal) {
  for (intptr_t i = 0; i < COUNT(traps); ++i)
    if (traps[i].signal == signal)
      reportStop(traps[i].cause);
}

/// A program that exits with 0 must not pass for one that met its tolerance.
static void exitInstead(int status) {
  reportStop(formatText("a call to exit(%d)", status));
}

void guardAgainstTraps(const char *program) {
  // The handler needs a stack of its own to report an overflow.
  static char stack[1 << 16];
  static stack_t previousStack;
  static struct sigaction previous[COUNT(traps)];
  running = program;
  stack_t handlerStack = {.ss_sp = stack, .ss_size = sizeof stack};
  struct sigaction action = {.sa_handler = reportTrap, .sa_flags = SA_ONSTACK};
  sigaltstack(program ? &handlerStack : &previousStack,
              program ? &previousStack : NULL);
  for (intptr_t i = 0; i < COUNT(traps); ++i)
    sigaction(traps[i].signal, program ? &action : &previous[i],
              program ? &previous[i] : NULL);
}

/// MLIR's runner utilities, which `vector.print` and most test programs call.
static const char *const runnerUtilities[] = {"libmlir_c_runner_utils.so",
                                              "libmlir_runner_utils.so"};

static void *resolve(const char *name, void *unused) {
  (void)unused;
  if (strcmp(name, "puts") == 0)
    return (void *)putsOrFail;
  if (strcmp(name, "exit") == 0)
    return (void *)exitInstead;
  void *address = dlsym(RTLD_DEFAULT, name);
  for (intptr_t i = 0; i < COUNT(runnerUtilities) && !address; ++i) {
    void *library = dlopen(runnerUtilities[i], RTLD_LAZY);
    address = library ? dlsym(library, name) : NULL;
  }
  return address;
}

DtypeEngine *createEngine(MlirModule module) {
  mlirOperationWalk(mlirModuleGetOperation(module), markAssertion, NULL,
                    MlirWalkPostOrder);
  DtypeEngine *engine = dtypeEngineCreate(module, resolve, NULL);
  if (!engine)
    exit(EXIT_FAILURE);
  return engine;
}

int divertOutput(int target) {
  fflush(stdout);
  int saved = dup(STDOUT_FILENO);
  int sink = target < 0 ? open("/dev/null", O_WRONLY) : dup(target);
  dup2(sink, STDOUT_FILENO);
  close(sink);
  return saved;
}

void restoreOutput(int saved) {
  fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  close(saved);
}
