// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Calls into the C library, the only one that the output needs.
//
// Upstream prints through MLIR's runtime, and turns expm1 and log1p into
// formulas that lose every digit near zero. Its pass for libm is no way out,
// since it also makes calls of what has an instruction.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/Support/Arith.h"
#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Map.h"
#include "conversions/Support/Patterns.h"

#include "mlir-c/Dialect/LLVM.h"

#include <stdio.h>

typedef struct Library {
  MlirOperation module;
  MlirSymbolTable symbols;
  Arena arena;
  /// From a string attribute to the name of the global that holds it.
  Map strings;
  bool failed;
} Library;

static MlirAttribute stringAttr(Builder *b, const char *text) {
  return mlirStringAttrGet(b->context, str(text));
}

static MlirAttribute parseAttr(Builder *b, const char *text) {
  return mlirAttributeParseGet(b->context, str(text));
}

/// Adds a symbol to the module, renamed if need be, and returns its name.
static MlirStringRef addSymbol(Builder *b, OpSpec spec) {
  Library *library = b->state;
  Builder top = dtypeBuilderCreate(library->module);
  mlirRewriterBaseClearInsertionPoint(top.rewriter);
  MlirAttribute name =
      mlirSymbolTableInsert(library->symbols, dtypeBuild(&top, spec));
  dtypeBuilderDestroy(&top);
  return mlirStringAttrGetValue(name);
}

/// Declares a function by the op `kind`, unless the program has done the same.
static MlirAttribute declare(Builder *b, const char *kind, const char *name,
                             MlirType type, Attr extra) {
  Library *library = b->state;
  MlirAttribute typeAttr = mlirTypeAttrGet(type);
  MlirOperation old = mlirSymbolTableLookup(library->symbols, str(name));
  if (mlirOperationIsNull(old)) {
    addSymbol(
        b, (OpSpec){.name = kind,
                    .attrs = ATTRS({"sym_name", stringAttr(b, name)},
                                   {"sym_visibility", stringAttr(b, "private")},
                                   {"function_type", typeAttr}, extra),
                    .regions = 1});
  } else if (!library->failed &&
             (!isA(old, kind) || !mlirBlockIsNull(bodyOf(old, 0)) ||
              !mlirAttributeEqual(attrOf(old, "function_type"), typeAttr))) {
    dtypeError(b->loc,
               "this needs '%s' from the C library, but the program has "
               "another symbol of that name",
               name);
    library->failed = true;
  }
  return mlirFlatSymbolRefAttrGet(b->context, str(name));
}

static MlirValue callOnEachLane(Builder *b, MlirAttribute callee, MlirValue x) {
  MlirType type = typeOf(x);
  if (!mlirTypeIsAVector(type))
    return buildValueWith(b, "func.call", type, VALUES(x),
                          ATTRS({"callee", callee}));
  intptr_t count = 1;
  for (intptr_t i = 0; i < mlirShapedTypeGetRank(type); ++i)
    count *= mlirShapedTypeGetDimSize(type, i);
  Arena *arena = &((Library *)b->state)->arena;
  MlirType *types = NEW(arena, MlirType, count);
  MlirValue *lanes = NEW(arena, MlirValue, count);
  for (intptr_t i = 0; i < count; ++i)
    types[i] = elementOf(type);
  MlirOperation split = dtypeBuild(b, (OpSpec){.name = "vector.to_elements",
                                               .results = {types, count},
                                               .operands = VALUES(x)});
  for (intptr_t i = 0; i < count; ++i)
    lanes[i] = callOnEachLane(b, callee, resultOf(split, i));
  return buildValue(b, "vector.from_elements", type, (Values){lanes, count});
}

static MlirLogicalResult callLibm(Builder *b, MlirOperation op) {
  MlirValue x = operandOf(op, 0);
  MlirType element = elementOf(typeOf(x));
  if ((!mlirTypeIsAF32(element) && !mlirTypeIsAF64(element)) ||
      (mlirTypeIsAVector(typeOf(x)) && mlirVectorTypeIsScalable(typeOf(x))))
    return failure();
  char name[16];
  snprintf(name, sizeof name, "%s%s", nameOf(op) + strlen("math."),
           mlirTypeIsAF32(element) ? "f" : "");
  MlirAttribute callee =
      declare(b, "func.func", name,
              mlirFunctionTypeGet(b->context, 1, &element, 1, &element),
              (Attr){"llvm.readnone", mlirUnitAttrGet(b->context)});
  return replaceOp(b, op, callOnEachLane(b, callee, x));
}

/// Returns the address of a constant copy of `text` that ends in NUL.
static MlirValue buildString(Builder *b, MlirStringRef text) {
  Library *library = b->state;
  char *copy = NEW(&library->arena, char, text.length + 1);
  memcpy(copy, text.data, text.length);
  MlirAttribute value =
      mlirStringAttrGet(b->context, mlirStringRefCreate(copy, text.length + 1));
  MlirAttribute symbol = {dtypeMapGet(&library->strings, value.ptr)};
  if (mlirAttributeIsNull(symbol)) {
    MlirType type =
        mlirLLVMArrayTypeGet(intType(b, 8), (unsigned)text.length + 1);
    Attrs attrs = ATTRS({"sym_name", stringAttr(b, "dtype.text")},
                        {"global_type", mlirTypeAttrGet(type)},
                        {"constant", mlirUnitAttrGet(b->context)},
                        {"linkage", parseAttr(b, "#llvm.linkage<private>")},
                        {"value", value});
    symbol = mlirFlatSymbolRefAttrGet(
        b->context, addSymbol(b, (OpSpec){.name = "llvm.mlir.global",
                                          .attrs = attrs,
                                          .regions = 1}));
    dtypeMapSet(&library->arena, &library->strings, value.ptr, symbol.ptr);
  }
  return buildValueWith(b, "llvm.mlir.addressof",
                        mlirLLVMPointerTypeGet(b->context, 0), (Values){0},
                        ATTRS({"global_name", symbol}));
}

static void buildPrintf(Builder *b, const char *format, MlirValue argument) {
  MlirValue text = buildString(b, str(format));
  MlirType pointer = typeOf(text);
  MlirType type = mlirLLVMFunctionTypeGet(intType(b, 32), 1, &pointer, true);
  MlirAttribute callee = declare(b, "llvm.func", "printf", type, (Attr){0});
  buildValueWith(
      b, "llvm.call", intType(b, 32), VALUES(text, argument),
      ATTRS({"callee", callee}, {"var_callee_type", mlirTypeAttrGet(type)},
            {"op_bundle_sizes", mlirDenseI32ArrayGet(b->context, 0, NULL)},
            SEGMENTS(b, 2, 0)));
}

static void printNumber(Builder *b, MlirValue x) {
  MlirType type = typeOf(x), i64 = intType(b, 64);
  DtypeFormat format = dtypeFormatOf(type);
  if (format.family == DtypeFamilyFloat) {
    if (format.width < 64)
      x = castTo(b, "arith.extf", x, mlirF64TypeGet(b->context));
    buildPrintf(b, "%g", x);
  } else if (mlirTypeIsAIndex(type)) {
    buildPrintf(b, "%llu", castTo(b, "arith.index_cast", x, i64));
  } else {
    bool isSigned = format.family == DtypeFamilySigned;
    x = buildValue(b, "builtin.unrealized_conversion_cast",
                   intType(b, (unsigned)format.width), VALUES(x));
    if (format.width < 64)
      x = castTo(b, isSigned ? "arith.extsi" : "arith.extui", x, i64);
    buildPrintf(b, isSigned ? "%lld" : "%llu", x);
  }
}

/// Prints as MLIR's runtime does. Vectors have been taken apart by now.
static MlirLogicalResult print(Builder *b, MlirOperation op) {
  static const struct {
    const char *attr, *text;
  } marks[] = {{"#vector.punctuation<newline>", "\n"},
               {"#vector.punctuation<comma>", ", "},
               {"#vector.punctuation<open>", "( "},
               {"#vector.punctuation<close>", " )"}};
  if (numOperands(op) > 0) {
    int width = dtypeFormatOf(typeOf(operandOf(op, 0))).width;
    if (width == 0 || width > 64) {
      dtypeError(b->loc, "cannot print a value of type %s",
                 dtypeTypeLabel(typeOf(operandOf(op, 0))).text);
      ((Library *)b->state)->failed = true;
      return failure();
    }
    printNumber(b, operandOf(op, 0));
  }
  if (hasAttr(op, "stringLiteral")) {
    MlirStringRef text = mlirStringAttrGetValue(attrOf(op, "stringLiteral"));
    buildPrintf(b, "%s", buildString(b, text));
    return eraseOp(b, op);
  }
  for (intptr_t i = 0; i < COUNT(marks); ++i)
    if (mlirAttributeEqual(attrOf(op, "punctuation"),
                           parseAttr(b, marks[i].attr)))
      buildPrintf(b, "%s", buildString(b, str(marks[i].text)));
  return eraseOp(b, op);
}

static const Pattern patterns[] = {
    {"math.acosh", callLibm}, {"math.asinh", callLibm},
    {"math.atanh", callLibm}, {"math.cbrt", callLibm},
    {"math.erf", callLibm},   {"math.erfc", callLibm},
    {"math.expm1", callLibm}, {"math.log1p", callLibm},
    {"vector.print", print},
};

MlirLogicalResult dtypeCallCLibrary(MlirOperation module) {
  Library library = {.module = module,
                     .symbols = mlirSymbolTableCreate(module)};
  dtypeApplyPatterns(module, patterns, COUNT(patterns), &library);
  mlirSymbolTableDestroy(library.symbols);
  dtypeArenaDestroy(&library.arena);
  return library.failed ? failure() : success();
}
