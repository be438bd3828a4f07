// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Cleans and checks a program before it is parsed. Most input needs no copy, so
// a file that is mapped into memory stays so.

#include "tools/Driver/Source.h"

#include "capi/Glue/Driver.h"
#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/IR.h"
#include "dtype-c/Driver.h"

static bool opensWith(MlirStringRef bytes, const char *magic) {
  return strncmp(bytes.data, magic, strlen(magic)) == 0;
}

/// Bytecode must lie as aligned as the resources in it ask to be. A mapping is.
static MlirStringRef alignBytecode(Arena *arena, MlirStringRef bytes) {
  enum { Page = 4096 };
  if ((uintptr_t)bytes.data % Page == 0)
    return bytes;
  char *copy = NEW(arena, char, bytes.length + Page);
  copy += -(uintptr_t)copy % Page;
  return mlirStringRefCreate(memcpy(copy, bytes.data, bytes.length),
                             bytes.length);
}

static MlirStringRef cleanText(Arena *arena, MlirStringRef text) {
  if (opensWith(text, "\xEF\xBB\xBF"))
    text = mlirStringRefCreate(text.data + 3, text.length - 3);
  if (!memchr(text.data, '\r', text.length))
    return text;
  char *copy = NEW(arena, char, text.length + 1);
  size_t length = 0;
  for (size_t i = 0; i < text.length; ++i)
    if (text.data[i] != '\r' || text.data[i + 1] != '\n')
      copy[length++] = text.data[i];
  return mlirStringRefCreate(copy, length);
}

Source dtypeSourcePrepare(Arena *arena, MlirStringRef bytes,
                          MlirStringRef splitMarker) {
  if (opensWith(bytes, "ML\xEFR"))
    return (Source){.bytes = alignBytecode(arena, bytes)};
  if (opensWith(bytes, "\xFF\xFE") || opensWith(bytes, "\xFE\xFF"))
    return (Source){
        bytes, .findings.refusal = {bytes.data,
                                    "the input is UTF-16; save it as UTF-8"}};

  Source source = {.bytes = cleanText(arena, bytes)};
  const char *part = source.bytes.data, *end = part + source.bytes.length;
  const char *marker;
  while (splitMarker.length &&
         (marker =
              memmem(part, end - part, splitMarker.data, splitMarker.length))) {
    dtypeScanText(mlirStringRefCreate(part, marker - part), &source.findings);
    part = marker + splitMarker.length;
  }
  dtypeScanText(mlirStringRefCreate(part, end - part), &source.findings);
  return source;
}

bool dtypeSourceNeedsGenericForm(const Source *source, MlirContext context) {
  const char *op = source->findings.prettyOp.at;
  return op && mlirDialectIsNull(mlirContextGetOrLoadDialect(
                   context, mlirStringRefCreate(op, strcspn(op, "."))));
}

Position dtypeSourceLocate(const Source *source, Finding finding) {
  Position position = {1, 1};
  for (const char *p = source->bytes.data; p < finding.at; ++p)
    position = *p == '\n' ? (Position){position.line + 1, 1}
                          : (Position){position.line, position.column + 1};
  return position;
}

static void emit(MlirContext context, MlirStringRef name, const Source *source,
                 Finding finding) {
  Position at = dtypeSourceLocate(source, finding);
  dtypeError(mlirLocationFileLineColGet(context, name, at.line, at.column),
             "%s", finding.message);
}

MlirModule dtypeModuleCreateParse(MlirContext context, MlirStringRef bytes,
                                  MlirStringRef name) {
  Arena arena = {0};
  Source source = dtypeSourcePrepare(&arena, bytes, str(""));
  MlirModule module = {NULL};
  if (source.findings.refusal.at)
    emit(context, name, &source, source.findings.refusal);
  else
    module = dtypeParseUnchecked(context, source.bytes, name);
  if (mlirModuleIsNull(module) && dtypeSourceNeedsGenericForm(&source, context))
    emit(context, name, &source, source.findings.prettyOp);
  dtypeArenaDestroy(&arena);
  return module;
}
