// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the command line with getopt, and explains it.

#include "tools/dtype-run/Options.h"

#include "conversions/Support/IR.h"
#include "tools/dtype-run/Numbers.h"

#include <getopt.h>
#include <stdlib.h>

static const char help[] =
    "usage: dtype-run [OPTION...] FILE [ARGUMENT...]\n"
    "\n"
    "Compiles the MLIR in FILE (text or bytecode; - is standard input) for "
    "this\n"
    "CPU, calls a function, and prints its results and the buffers it writes.\n"
    "\n"
    "Give one ARGUMENT for each of the function's:\n"
    "  1.5  -3  inf  true    a number, rounded once; it fills a whole array\n"
    "  0x3FC0                a bit pattern\n"
    "  '[[1, 2], [3, 4]]'    a nested list\n"
    "  random  random:-1:1   uniform values, by default 0 to 1 (integers: 0 to "
    "100)\n"
    "  64x32=random  8=0     any of the above with a shape, or just its ? "
    "sizes\n"
    "  data.npy              an array saved by NumPy\n"
    "\n"
    "Running:\n"
    "  -e, --entry NAME      the function (default: the only public one, or "
    "main)\n"
    "  --seed N              the seed of random data (default: 0)\n"
    "  --cast                cast a .npy file of another element type\n"
    "  --promote OPTIONS     options of --dtype-promote, such as "
    "lattice=numpy\n"
    "  --shared-libs A,B     libraries that define the external functions\n"
    "  --check-bounds        stop at the first access outside a buffer or "
    "tensor\n"
    "  --time                also report the time of a call\n"
    "  --repeat N            the number of timed calls, of which the fastest "
    "counts\n"
    "\n"
    "Comparing precisions:\n"
    "  --change OPTIONS      also run the program after "
    "--dtype-change-type=OPTIONS,\n"
    "                        and report the errors, the times and the bytes\n"
    "  --rtol X, --atol X    exit with 1 unless, for every element,\n"
    "                        |changed - original| <= atol + rtol * |original|\n"
    "\n"
    "Output:\n"
    "  -o, --output PATH     save instead of printing: FILE.npy takes the "
    "next\n"
    "                        output, arg1=FILE.npy a named one, a folder all\n"
    "  --json                report as JSON\n"
    "  --hex                 print bit patterns\n"
    "  --full                print every element of a large array\n"
    "  --emit asm|llvm|obj   write the optimised code instead of running it\n"
    "  -h, --help\n"
    "\n"
    "Examples:\n"
    "  dtype-run axpy.mlir 2 '[1, 2, 3]' 3=0.5\n"
    "  dtype-run blur.mlir photo.npy -o blurred.npy\n"
    "  dtype-run model.mlir 64x64=random --change 'from=f32 to=bf16' --rtol "
    "0.01\n";

// clang-format off
enum {
  Positional = 1, Entry = 'e', Help = 'h', Output = 'o',
  Atol = 256, Cast, Change, CheckBounds, Emit, Full, Hex, Json, Promote, Repeat,
  Rtol, Seed, SharedLibs, Time
};
// clang-format on

static const struct option longOptions[] = {
    {"atol", required_argument, NULL, Atol},
    {"cast", no_argument, NULL, Cast},
    {"change", required_argument, NULL, Change},
    {"check-bounds", no_argument, NULL, CheckBounds},
    {"emit", required_argument, NULL, Emit},
    {"entry", required_argument, NULL, Entry},
    {"full", no_argument, NULL, Full},
    {"help", no_argument, NULL, Help},
    {"hex", no_argument, NULL, Hex},
    {"json", no_argument, NULL, Json},
    {"output", required_argument, NULL, Output},
    {"promote", required_argument, NULL, Promote},
    {"repeat", required_argument, NULL, Repeat},
    {"rtol", required_argument, NULL, Rtol},
    {"seed", required_argument, NULL, Seed},
    {"shared-libs", required_argument, NULL, SharedLibs},
    {"time", no_argument, NULL, Time},
    {NULL, 0, NULL, 0},
};

/// Follows getopt's own message.
static _Noreturn void listOptions(void) {
  fputs("the options are", stderr);
  for (const struct option *option = longOptions; option->name; ++option)
    fprintf(stderr, " --%s", option->name);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

static long double parseAtLeast(const char *option, const char *text,
                                DtypeKind kind, int least) {
  uint64_t bits;
  Problem problem;
  if (!parseNumber(text, kind, false, &bits, &problem))
    fatal("%s: %s", option, problem.text);
  long double value = valueOfBits(bits, kind);
  if (!(value >= least))
    fatal("%s must be at least %d", option, least);
  return value;
}

static DtypeCodeFormat parseCodeFormat(const char *text) {
  static const char *const names[] = {[DtypeCodeFormatLLVMIR] = "llvm",
                                      [DtypeCodeFormatAssembly] = "asm",
                                      [DtypeCodeFormatObject] = "obj"};
  for (intptr_t i = 0; i < COUNT(names); ++i)
    if (strcmp(text, names[i]) == 0)
      return (DtypeCodeFormat)i;
  fatal("--emit takes asm, llvm or obj, not '%s'", text);
}

static void append(Words *words, char *word) {
  words->items =
      checked(reallocarray(words->items, words->size + 1, sizeof word));
  words->items[words->size++] = word;
}

static void setOnce(const char **slot, const char *option, const char *value) {
  if (*slot)
    fatal("%s is given twice", option);
  *slot = value;
}

static void apply(Options *options, int option, char *value) {
  switch (option) {
  case Positional:
    if (options->file)
      append(&options->arguments, value);
    else
      options->file = value;
    break;
  case Entry:
    setOnce(&options->entry, "--entry", value + (value[0] == '@'));
    break;
  case Change:
    setOnce(&options->change, "--change", value);
    break;
  case Promote:
    setOnce(&options->promote, "--promote", value);
    break;
  case Output:
    append(&options->outputs, value);
    break;
  case SharedLibs:
    for (char *path; (path = strsep(&value, ","));)
      if (*path)
        append(&options->libraries, path);
    break;
  case Seed:
    options->seed = parseAtLeast("--seed", value, DtypeKindU64, 0);
    break;
  case Repeat:
    options->repeat = parseAtLeast("--repeat", value, DtypeKindU64, 1);
    options->time = true;
    break;
  case Rtol:
    options->rtol = parseAtLeast("--rtol", value, DtypeKindF64, 0);
    options->hasTolerance = true;
    break;
  case Atol:
    options->atol = parseAtLeast("--atol", value, DtypeKindF64, 0);
    options->hasTolerance = true;
    break;
  case Emit:
    options->code = parseCodeFormat(value);
    options->emits = true;
    break;
  case Help:
    fputs(help, stdout);
    exit(EXIT_SUCCESS);
  case '?':
    listOptions();
  }
  options->cast |= option == Cast;
  options->checkBounds |= option == CheckBounds;
  options->full |= option == Full;
  options->hex |= option == Hex;
  options->json |= option == Json;
  options->time |= option == Time;
}

/// Tells whether `word` begins like a negative number, and so is no option.
static bool isNegative(const char *word) {
  char *end;
  (void)strtod(word, &end);
  return word[0] == '-' && end != word;
}

static void checkCombination(const Options *options) {
  if (!options->file)
    fatal("no program is given\nusage: dtype-run [OPTION...] FILE "
          "[ARGUMENT...]; --help says more");
  if (options->hasTolerance && !options->change)
    fatal("--rtol and --atol need --change");
  if (options->emits &&
      (options->json || options->time || options->hasTolerance))
    fatal("--emit runs nothing, so --json, --time, --rtol and --atol do not "
          "apply");
  if (options->emits && options->outputs.size > 1)
    fatal("--emit writes one file");
}

Options parseOptions(int argc, char **argv) {
  Options options = {0};
  argv[0] = "dtype-run";
  // The leading '-' has getopt take the words in order, and stop only at "--".
  for (bool hasOptions = true; optind < argc;) {
    if (!hasOptions || isNegative(argv[optind])) {
      apply(&options, Positional, argv[optind++]);
      continue;
    }
    int option = getopt_long_only(argc, argv, "-e:ho:", longOptions, NULL);
    hasOptions = option != -1;
    apply(&options, option, optarg);
  }
  checkCombination(&options);
  return options;
}

void destroyOptions(Options *options) {
  free(options->arguments.items);
  free(options->outputs.items);
  free(options->libraries.items);
}
