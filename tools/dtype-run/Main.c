// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// dtype-run: calls a function of an MLIR program and, with --change, shows what
// another precision costs and gains. It uses only the public C API.

#include "conversions/Support/IR.h"
#include "tools/dtype-run/Arguments.h"
#include "tools/dtype-run/Diagnostics.h"
#include "tools/dtype-run/Files.h"
#include "tools/dtype-run/Numbers.h"
#include "tools/dtype-run/Program.h"
#include "tools/dtype-run/Report.h"
#include "tools/dtype-run/Runtime.h"
#include "tools/dtype-run/Save.h"

#include <stdlib.h>
#include <unistd.h>

static bool emit(MlirModule module, const Options *options) {
  const char *path = options->outputs.size ? options->outputs.items[0] : "-";
  if (failed(dtypeEmitHostCode(module, options->code, writePiece,
                               openOutput(path))))
    return false;
  commitOutputs();
  return true;
}

static bool haveOneShape(const DtypeTensor *a, const DtypeTensor *b) {
  int rank = dtypeTensorGetRank(a);
  return rank == dtypeTensorGetRank(b) &&
         memcmp(dtypeTensorGetShape(a), dtypeTensorGetShape(b),
                rank * sizeof(int64_t)) == 0;
}

/// Fills in the comparisons and the verdict.
static void compareVersions(Report *report) {
  const Options *options = report->options;
  report->comparisons = ALLOCATE(Comparison, report->outputs.size);
  for (intptr_t i = 0; i < report->outputs.size; ++i) {
    const Output *output = &report->outputs.items[i];
    const DtypeTensor *original = outputTensor(&report->versions[0], output);
    const DtypeTensor *changed = outputTensor(&report->versions[1], output);
    if (!haveOneShape(original, changed))
      fatal("%s is %s in the original program, but %s in the changed one",
            output->name, spellTensorType(original).text,
            spellTensorType(changed).text);
    report->comparisons[i] =
        compareTensors(original, changed, options->rtol, options->atol);
    if (options->hasTolerance && report->comparisons[i].outside)
      report->passed = false;
  }
}

static void execute(Version *versions, int count, const char *entry,
                    const Options *options) {
  DtypeTensor **inputs = createInputs(versions->function, entry, options);
  // JSON has standard output to itself.
  int saved = divertOutput(options->json ? STDERR_FILENO : STDOUT_FILENO);
  for (int v = 0; v < count; ++v)
    runVersion(&versions[v], inputs);
  restoreOutput(saved);
  if (options->change || options->time)
    timeVersions(versions, count, inputs, options->repeat);
  destroyTensors(inputs, versions->numArguments);
}

static bool run(const MlirModule *modules, int count, const char *entry,
                const Options *options) {
  loadLibraries(options->libraries);
  Version versions[2];
  for (int v = 0; v < count; ++v)
    versions[v] = compileVersion(modules[v], entry,
                                 v ? "the changed program" : "the program");
  Report report = {options, entry, versions, listOutputs(versions, count),
                   .passed = true};
  if (options->hasTolerance && !report.outputs.size)
    fatal("@%s has no result or written buffer to hold to a tolerance", entry);
  assignPaths(report.outputs, options->outputs);

  execute(versions, count, entry, options);
  if (options->change)
    compareVersions(&report);
  saveOutputs(report.outputs, options->outputs, &versions[count - 1]);
  commitOutputs();
  if (options->json)
    printJsonReport(&report);
  else
    printTextReport(&report);
  flushStandardOutput();
  if (!report.passed)
    printFailures(&report);

  free(report.comparisons);
  destroyOutputs(report.outputs);
  for (int v = 0; v < count; ++v)
    destroyVersion(&versions[v]);
  return report.passed;
}

int main(int argc, char **argv) {
  Options options = parseOptions(argc, argv);
  MlirContext context = createContext();
  MlirModule modules[2] = {loadProgram(context, &options)};
  const char *entry = chooseEntry(modules[0], options.entry);
  int count = 1;
  if (options.change)
    modules[count++] = createChanged(modules[0], options.change);
  for (int v = 0; v < count; ++v)
    isolateEntry(modules[v], entry, &options);

  bool ok = options.emits ? emit(modules[count - 1], &options)
                          : run(modules, count, entry, &options);

  for (int v = 0; v < count; ++v)
    mlirModuleDestroy(modules[v]);
  mlirContextDestroy(context);
  destroyOptions(&options);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
