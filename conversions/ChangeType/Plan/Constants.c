// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A scalar or splat is rounded number by number, with care that it does not
// vanish. A table goes through the vectorised casts, where tiny values simply
// round.

#include "conversions/ChangeType/Plan/Constants.h"

#include "capi/Glue/Attributes.h"
#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Text.h"
#include "dialect/Rules/Bulk.h"

#include <stdlib.h>

enum { Misfits = DtypeLossOverflow | DtypeLossUnderflow | DtypeLossSpecial };

static bool isNumber(MlirAttribute attr) {
  return mlirAttributeIsAFloat(attr) || mlirAttributeIsAInteger(attr);
}

Scalars dtypeScalarsOf(MlirAttribute attr) {
  Scalars scalars = {0};
  if (attr.ptr && mlirAttributeIsADenseElements(attr) &&
      mlirDenseElementsAttrIsSplat(attr))
    attr = mlirDenseElementsAttrGetSplatValue(attr);
  // MLIR spells a complex number as an array of two.
  bool isPair = attr.ptr && mlirAttributeIsAArray(attr) &&
                mlirArrayAttrGetNumElements(attr) == 2;
  for (int i = 0; attr.ptr && i <= isPair; ++i) {
    MlirAttribute part = isPair ? mlirArrayAttrGetElement(attr, i) : attr;
    if (!isNumber(part))
      return (Scalars){0};
    scalars.format = dtypeFormatOf(mlirAttributeGetType(part));
    scalars.bits[i] = dtypeAttributeGetBits(part);
    scalars.size += scalars.format.family != DtypeFamilyNone;
  }
  return scalars;
}

bool dtypeScalarsFit(Scalars scalars, DtypeFormat format) {
  for (int i = 0; i < scalars.size; ++i)
    if (dtypeConvert(scalars.bits[i], scalars.format, format,
                     DtypeOverflowDefault)
            .loss &
        Misfits)
      return false;
  return true;
}

static DtypeOverflow overflowOf(const Encoder *encoder) {
  return encoder->policy == DtypeConstantsRound ? DtypeOverflowDefault
                                                : DtypeOverflowClamp;
}

static MlirAttribute encodeNumber(const Encoder *encoder, DtypeBits bits,
                                  Encoded *out) {
  const Pair *pair = out->pair;
  DtypeRounded r =
      dtypeConvert(bits, pair->fromFormat, pair->toFormat, overflowOf(encoder));
  if ((r.loss & DtypeLossUnderflow) && encoder->policy != DtypeConstantsRound) {
    bool negative = dtypeDecode(bits, pair->fromFormat).negative;
    r.bits = 1 | (negative ? dtypeFormatGetSignBit(pair->toFormat) : 0);
  }
  out->misfit |= r.loss & Misfits;
  out->bytesBefore += dtypeFormatGetSize(pair->fromFormat);
  out->bytesAfter += dtypeFormatGetSize(pair->toFormat);
  return dtypeAttributeFromBits(pair->to, r.bits);
}

static MlirAttribute encodeScalars(const Encoder *encoder, Scalars scalars,
                                   MlirType type, Encoded *out) {
  MlirAttribute parts[2] = {{NULL}};
  for (int i = 0; i < scalars.size; ++i)
    parts[i] = encodeNumber(encoder, scalars.bits[i], out);
  if (!mlirTypeIsAShaped(type))
    return parts[0];
  MlirAttribute element =
      scalars.size == 2 ? mlirArrayAttrGet(mlirTypeGetContext(type), 2, parts)
                        : parts[0];
  return mlirDenseElementsAttrSplatGet(type, element);
}

static void freeTable(void *userData, const void *data, size_t size,
                      size_t alignment) {
  (void)userData, (void)size, (void)alignment;
  free((void *)data);
}

/// Returns the converted numbers, which the caller owns.
static void *convertTable(const Encoder *encoder, const void *data,
                          size_t count, Encoded *out) {
  const Pair *pair = out->pair;
  out->bytesBefore = count * dtypeFormatGetSize(pair->fromFormat);
  out->bytesAfter = count * dtypeFormatGetSize(pair->toFormat);
  void *table = dtypeAllocatePages(out->bytesAfter);
  out->misfit = dtypeConvertArray(table, data, count, pair->fromFormat,
                                  pair->toFormat, overflowOf(encoder));
  return table;
}

static size_t countNumbers(MlirAttribute attr) {
  bool isComplex = mlirTypeIsAComplex(elementOf(mlirAttributeGetType(attr)));
  return (size_t)mlirElementsAttrGetNumElements(attr) << isComplex;
}

/// A dense attribute packs its booleans, so they pass through arrays of their
/// own.
static MlirAttribute encodeDense(const Encoder *encoder, MlirAttribute attr,
                                 MlirType type, Encoded *out) {
  Arena arena = {0};
  size_t count = countNumbers(attr);
  const char *data = dtypeAttributeGetBytes(attr).data;
  if (out->pair->fromFormat.family == DtypeFamilyBool) {
    char *unpacked = NEW(&arena, char, count);
    for (size_t i = 0; i < count; ++i)
      unpacked[i] = (char)mlirDenseElementsAttrGetBoolValue(attr, (intptr_t)i);
    data = unpacked;
  }
  unsigned char *table = convertTable(encoder, data, count, out);
  MlirAttribute result;
  if (out->pair->toFormat.family == DtypeFamilyBool) {
    int *bools = NEW(&arena, int, count);
    for (size_t i = 0; i < count; ++i)
      bools[i] = table[i];
    result = mlirDenseElementsAttrBoolGet(type, (intptr_t)count, bools);
  } else {
    result = mlirDenseElementsAttrRawBufferGet(type, out->bytesAfter, table);
  }
  free(table);
  dtypeArenaDestroy(&arena);
  return result;
}

/// The new blob gets a name of its own, since other attributes may read the old
/// one.
static MlirAttribute encodeResource(const Encoder *encoder, MlirAttribute attr,
                                    MlirType type, Encoded *out) {
  MlirStringRef bytes = dtypeAttributeGetBytes(attr);
  size_t count = countNumbers(attr),
         size = dtypeFormatGetSize(out->pair->fromFormat);
  if (!bytes.data)
    return dtypeResourceWithType(attr, type);
  if (bytes.length % size || bytes.length / size != count)
    return mlirAttributeGetNull();
  Text name = {.arena = encoder->program->arena};
  appendText(dtypeResourceGetName(attr), &name);
  appendText(str("_"), &name);
  mlirTypePrint(out->pair->to, appendText, &name);
  void *table = convertTable(encoder, bytes.data, count, out);
  size_t newSize = dtypeFormatGetSize(out->pair->toFormat);
  return mlirUnmanagedDenseResourceElementsAttrGet(
      type, textOf(&name), table, out->bytesAfter, newSize & -newSize, true,
      freeTable, NULL);
}

static MlirAttribute encodeData(const Encoder *encoder, MlirAttribute attr,
                                MlirType type, Encoded *out) {
  Scalars scalars = dtypeScalarsOf(attr);
  if (scalars.size)
    return encodeScalars(encoder, scalars, type, out);
  if (mlirAttributeIsADenseElements(attr))
    return encodeDense(encoder, attr, type, out);
  if (mlirAttributeIsADenseResourceElements(attr))
    return encodeResource(encoder, attr, type, out);
  if (!mlirAttributeIsASparseElements(attr))
    return mlirAttributeGetNull();
  MlirAttribute values = mlirSparseElementsAttrGetValues(attr);
  MlirType valuesType =
      dtypeWithElement(mlirAttributeGetType(values), elementOf(type));
  return mlirSparseElementsAttribute(
      type, mlirSparseElementsAttrGetIndices(attr),
      encodeData(encoder, values, valuesType, out));
}

static Encoded encodeLeaf(Encoder *encoder, const OpAttribute *attribute,
                          MlirAttribute attr) {
  const TypeChange *change =
      dtypeChangeOfAttribute(encoder->program, attribute, attr);
  if (!change || mlirTypeIsNull(change->to))
    return (Encoded){.value = change ? mlirAttributeGetNull() : attr};
  Encoded *encoded = dtypeMapGet(&encoder->known, attr.ptr);
  if (!encoded) {
    encoded = NEW(encoder->program->arena, Encoded, 1);
    encoded->pair = change->pair;
    encoded->value = mlirAttributeIsAType(attr)
                         ? mlirTypeAttrGet(change->to)
                         : encodeData(encoder, attr, change->to, encoded);
    dtypeMapSet(encoder->program->arena, &encoder->known, attr.ptr, encoded);
  }
  return *encoded;
}

static Encoded encode(Encoder *encoder, const OpAttribute *attribute,
                      MlirAttribute attr) {
  bool isArray = mlirAttributeIsAArray(attr);
  if (!isArray && !mlirAttributeIsADictionary(attr))
    return encodeLeaf(encoder, attribute, attr);

  Arena arena = {0};
  intptr_t count = isArray ? mlirArrayAttrGetNumElements(attr)
                           : mlirDictionaryAttrGetNumElements(attr);
  MlirAttribute *items = NEW(&arena, MlirAttribute, count);
  MlirNamedAttribute *entries = NEW(&arena, MlirNamedAttribute, count);
  Encoded whole = {.value = attr};
  for (intptr_t i = 0; i < count && whole.value.ptr; ++i) {
    if (!isArray)
      entries[i] = mlirDictionaryAttrGetElement(attr, i);
    Encoded part = encode(encoder, attribute,
                          isArray ? mlirArrayAttrGetElement(attr, i)
                                  : entries[i].attribute);
    items[i] = entries[i].attribute = part.value;
    whole.value = part.value.ptr ? attr : part.value;
    whole.pair = part.misfit ? part.pair : whole.pair;
    whole.misfit |= part.misfit;
    whole.bytesBefore += part.bytesBefore;
    whole.bytesAfter += part.bytesAfter;
  }
  MlirContext context = mlirAttributeGetContext(attr);
  if (whole.value.ptr)
    whole.value = isArray ? mlirArrayAttrGet(context, count, items)
                          : mlirDictionaryAttrGet(context, count, entries);
  dtypeArenaDestroy(&arena);
  return whole;
}

Encoded dtypeEncodeAttribute(Encoder *encoder, const OpAttribute *attribute) {
  return encode(encoder, attribute, attribute->value);
}
