// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builtin types are rebuilt from their parts. Any other type is printed, has
// the names of the source types replaced, and is parsed again: many types do
// not expose their parts, unregistered ones have none, and only a type's parser
// says whether the new type may exist.

#include "conversions/ChangeType/Program/TypeMap.h"

#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Symbols.h"
#include "conversions/Support/Text.h"
#include "dtype-c/Dialect.h"

#include <ctype.h>

bool dtypeIsBuffer(MlirType type) {
  return mlirTypeIsAMemRef(type) || mlirTypeIsAUnrankedMemRef(type) ||
         dtypeTypeIsAPointer(type) || dtypeTypeIsAImage(type);
}

/// Returns the end of the string, name or single character at `at`. A size with
/// its `x`, as in `4xf32`, counts as a token of its own.
static size_t endOfToken(MlirStringRef text, size_t at) {
  const unsigned char *s = (const unsigned char *)text.data;
  size_t end = at + 1;
  if (s[at] == '"') {
    while (end < text.length && s[end] != '"')
      end += s[end] == '\\' ? 2 : 1;
    return end < text.length ? end + 1 : text.length;
  }
  if (isdigit(s[at]) || strchr("?*]", s[at]))
    return end + (end < text.length && s[end] == 'x');
  if (isalpha(s[at]) || strchr("_!#@", s[at]))
    while (end < text.length && (isalnum(s[end]) || strchr("_.$", s[end])))
      ++end;
  return end;
}

/// Appends `text` to `out` with every source type replaced.
static const Pair *substitute(TypeMap *map, MlirStringRef text, Text *out) {
  const Pair *first = NULL;
  for (size_t at = 0, end; at < text.length; at = end) {
    end = endOfToken(text, at);
    MlirStringRef token = mlirStringRefCreate(text.data + at, end - at);
    const Pair *match = NULL;
    for (intptr_t i = 0; i < map->numPairs && isalpha(*token.data & 0xff); ++i)
      if (mlirStringRefEqual(token,
                             str(dtypeTypeLabel(map->pairs[i].from).text)))
        match = &map->pairs[i];
    if (match)
      mlirTypePrint(match->to, appendText, out);
    else
      appendText(token, out);
    first = first ? first : match;
  }
  return first;
}

const Pair *dtypeTypeMapFindInText(TypeMap *map, MlirStringRef text) {
  return substitute(map, text, &(Text){.arena = map->arena});
}

static TypeChange changeByText(TypeMap *map, MlirType type) {
  Text before = {.arena = map->arena}, after = {.arena = map->arena};
  mlirTypePrint(type, appendText, &before);
  TypeChange change = {.pair = substitute(map, textOf(&before), &after)};
  if (change.pair) {
    MlirContext context = mlirTypeGetContext(type);
    MlirDiagnosticHandlerID mute = dtypeMuteDiagnostics(context);
    change.to = mlirTypeParseGet(context, textOf(&after));
    mlirContextDetachDiagnosticHandler(context, mute);
  }
  return change;
}

/// Maps the parts of a type in place. Returns their first pair, and in `to`
/// some type unless a part has no new one.
static TypeChange changeParts(TypeMap *map, MlirType *parts, intptr_t count) {
  TypeChange whole = {0};
  for (intptr_t i = 0; i < count; ++i) {
    const TypeChange *part = changeOfType(map, parts[i]);
    if (!part)
      continue;
    if (!whole.pair)
      whole = (TypeChange){.to = part->to, .pair = part->pair};
    if (mlirTypeIsNull(part->to))
      whole.to = part->to;
    parts[i] = part->to;
  }
  return whole;
}

static TypeChange changeFunction(TypeMap *map, MlirType type) {
  intptr_t inputs = mlirFunctionTypeGetNumInputs(type);
  intptr_t results = mlirFunctionTypeGetNumResults(type);
  MlirType *parts = NEW(map->arena, MlirType, inputs + results);
  for (intptr_t i = 0; i < inputs + results; ++i)
    parts[i] = parameterOf(type, i);
  TypeChange change = changeParts(map, parts, inputs + results);
  if (!mlirTypeIsNull(change.to))
    change.to = mlirFunctionTypeGet(mlirTypeGetContext(type), inputs, parts,
                                    results, parts + inputs);
  return change;
}

static TypeChange changeTuple(TypeMap *map, MlirType type) {
  intptr_t count = mlirTupleTypeGetNumTypes(type);
  MlirType *parts = NEW(map->arena, MlirType, count);
  for (intptr_t i = 0; i < count; ++i)
    parts[i] = mlirTupleTypeGetType(type, i);
  TypeChange change = changeParts(map, parts, count);
  if (!mlirTypeIsNull(change.to))
    change.to = mlirTupleTypeGet(mlirTypeGetContext(type), count, parts);
  return change;
}

static TypeChange changeElement(TypeMap *map, MlirType type) {
  bool isComplex = mlirTypeIsAComplex(type);
  MlirType element =
      isComplex ? mlirComplexTypeGetElementType(type) : elementOf(type);
  TypeChange change = changeParts(map, &element, 1);
  if (!mlirTypeIsNull(change.to))
    change.to = isComplex ? mlirComplexTypeGet(element)
                          : dtypeWithElement(type, element);
  return change;
}

/// The types of our dialect name kinds, which are not spelt like builtin types.
static TypeChange changeKind(TypeMap *map, MlirType type, DtypeKind kind) {
  MlirType element = dtypeKindGetBuiltinType(mlirTypeGetContext(type), kind);
  TypeChange change = changeParts(map, &element, 1);
  if (change.pair)
    change.to = dtypeTypeWithKind(type, dtypeTypeGetKind(element));
  return change;
}

/// A tensor's encoding may hold values of its element type.
static bool hasOnlyAnElement(MlirType type) {
  if (mlirTypeIsARankedTensor(type))
    return mlirAttributeIsNull(mlirRankedTensorTypeGetEncoding(type));
  return mlirTypeIsAComplex(type) || mlirTypeIsAVector(type) ||
         mlirTypeIsAUnrankedTensor(type) || mlirTypeIsAMemRef(type) ||
         mlirTypeIsAUnrankedMemRef(type);
}

static TypeChange computeChange(TypeMap *map, MlirType type) {
  for (intptr_t i = 0; i < map->numPairs; ++i)
    if (mlirTypeEqual(type, map->pairs[i].from))
      return (TypeChange){.to = map->pairs[i].to, .pair = &map->pairs[i]};
  if (dtypeFormatOf(type).family != DtypeFamilyNone)
    return (TypeChange){0};
  if (hasOnlyAnElement(type))
    return changeElement(map, type);
  if (mlirTypeIsAFunction(type))
    return changeFunction(map, type);
  if (mlirTypeIsATuple(type))
    return changeTuple(map, type);
  DtypeKind kind = dtypeTypeGetKind(type);
  if (kind != DtypeKindUnknown && !mlirTypeIsAShaped(type))
    return changeKind(map, type, kind);
  return changeByText(map, type);
}

const TypeChange *dtypeTypeMapAdd(TypeMap *map, MlirType type) {
  TypeChange *change = NEW(map->arena, TypeChange, 1);
  *change = computeChange(map, type);
  change->from = type;
  dtypeMapSet(map->arena, &map->known, type.ptr, change);
  if (change->pair)
    PUSH(map->arena, map->changes, change);
  return change;
}
