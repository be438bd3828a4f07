// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which types exist, and how their shapes combine.

#include "dialect/Rules/TypeSpec.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool dtypeRefuse(DtypeReason *why, const char *format, ...) {
  if (!why)
    return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(why->text, sizeof why->text, format, arguments);
  va_end(arguments);
  return false;
}

static void append(DtypeReason *to, const char *first, const char *second) {
  size_t used = strlen(to->text);
  snprintf(to->text + used, sizeof to->text - used, "%s%s", first, second);
}

DtypeReason dtypeSpecPhrase(const DtypeTypeSpec *type) {
  static const char *const nouns[] = {
      [DtypeFormNone] = "nothing",  [DtypeFormUnknown] = "unknown type",
      [DtypeFormScalar] = "scalar", [DtypeFormVector] = "vector",
      [DtypeFormMatrix] = "matrix", [DtypeFormPointer] = "pointer",
      [DtypeFormImage] = "image",   [DtypeFormTensor] = "tensor",
      [DtypeFormMemRef] = "memref"};
  DtypeReason phrase = {""};
  append(&phrase, type->form == DtypeFormImage ? "an " : "a ",
         nouns[type->form]);
  for (int i = 0; i < type->rank && type->form != DtypeFormPointer; ++i) {
    char size[24] = "?";
    if (type->shape[i] != DTYPE_DYNAMIC)
      snprintf(size, sizeof size, "%" PRId64, type->shape[i]);
    append(&phrase, i ? "x" : " of ", size);
  }
  return phrase;
}

//===----------------------------------------------------------------------===//
// Which types exist
//===----------------------------------------------------------------------===//

const char *dtypeAddressSpaceGetName(DtypeAddressSpace space) {
  static const char *const names[] = {"global", "local", "register"};
  return (unsigned)space < sizeof names / sizeof *names ? names[space] : NULL;
}

DtypeKind dtypeKindOfInteger(unsigned width, bool isUnsigned) {
  for (DtypeKind kind = DtypeKindI8; kind <= DtypeKindU64; ++kind)
    if (8U * dtypeKindGetSize(kind) == width &&
        dtypeKindIsUnsigned(kind) == isUnsigned)
      return kind;
  return width == 1 ? DtypeKindBool : DtypeKindUnknown;
}

bool dtypeKindFromText(const char *text, size_t length, DtypeKind *kind,
                       DtypeReason *why) {
  *kind = dtypeKindParse(text, length);
  if (*kind != DtypeKindUnknown)
    return true;
  DtypeReason kinds = {""};
  for (DtypeKind each = 0; each < DtypeNumKinds; ++each)
    append(&kinds, each ? ", " : "", dtypeKindGetName(each));
  return dtypeRefuse(why, "unknown kind '%.*s'; the kinds are: %s",
                     length < 64 ? (int)length : 64, text, kinds.text);
}

bool dtypeAddressSpaceFromText(const char *text, size_t length,
                               DtypeAddressSpace *space, DtypeReason *why) {
  const char *name;
  for (*space = 0; (name = dtypeAddressSpaceGetName(*space)); ++*space)
    if (strlen(name) == length && memcmp(name, text, length) == 0)
      return true;
  return dtypeRefuse(why,
                     "unknown address space '%.*s'; the spaces are: global, "
                     "local, register",
                     length < 64 ? (int)length : 64, text);
}

static bool checkSize(const char *what, int64_t size, int64_t limit,
                      DtypeReason *why) {
  return (size >= 1 && size <= limit) ||
         dtypeRefuse(why, "%s must be from 1 to %" PRId64 ", not %" PRId64,
                     what, limit, size);
}

static bool checkSides(const DtypeTypeSpec *type, const char *what,
                       int64_t limit, DtypeReason *why) {
  if (type->rank != 2)
    return dtypeRefuse(why, "expected two sizes, not %d", type->rank);
  return checkSize(what, type->shape[0], limit, why) &&
         checkSize(what, type->shape[1], limit, why);
}

static bool checkLanes(const DtypeTypeSpec *type, DtypeReason *why) {
  if (type->rank != 1)
    return dtypeRefuse(why, "expected one lane count, not %d", type->rank);
  if (type->kind == DtypeKindVoid)
    return dtypeRefuse(why, "a vector cannot hold void");
  return checkSize("a lane count", type->shape[0], DtypeMaxLanes, why);
}

static bool checkPointer(const DtypeTypeSpec *type, DtypeReason *why) {
  if (!dtypeAddressSpaceGetName(type->space))
    return dtypeRefuse(why, "%d is not an address space", (int)type->space);
  if (type->rank != 0 && !checkLanes(type, why))
    return false;
  if (type->length != DTYPE_DYNAMIC &&
      !checkSize("a length", type->length, DTYPE_MAX_POINTER_LENGTH, why))
    return false;
  if (!checkSize("a lane count", type->lanes, DtypeMaxLanes, why))
    return false;
  return type->lanes == 1 || (!type->rank && type->kind != DtypeKindVoid) ||
         dtypeRefuse(why, "a pointer with several lanes must point to numbers");
}

static bool checkBuiltin(const DtypeTypeSpec *type, DtypeReason *why) {
  if (type->kind == DtypeKindVoid)
    return dtypeRefuse(why, "a builtin type cannot hold void");
  if (type->rank < 0 || type->rank > DtypeMaxSpecRank)
    return dtypeRefuse(why, "a rank must be from 0 to %d, not %d",
                       DtypeMaxSpecRank, type->rank);
  for (int i = 0; i < type->rank; ++i) {
    int64_t size = type->shape[i];
    if (type->form == DtypeFormVector ? size < 1
                                      : size < 0 && size != DTYPE_DYNAMIC)
      return dtypeRefuse(why, "%" PRId64 " is not a size", size);
  }
  return true;
}

bool dtypeSpecVerify(const DtypeTypeSpec *type, DtypeReason *why) {
  if (type->form == DtypeFormUnknown)
    return true;
  if (dtypeKindGetSize(type->kind) < 0)
    return dtypeRefuse(why, "%d is not a kind", (int)type->kind);
  const char *kind = dtypeKindGetName(type->kind);
  switch (type->form) {
  case DtypeFormScalar:
    if (type->rank != 0)
      return dtypeRefuse(why, "expected no sizes, not %d", type->rank);
    return !type->builtin || checkBuiltin(type, why);
  case DtypeFormVector:
    return type->builtin ? checkBuiltin(type, why) : checkLanes(type, why);
  case DtypeFormMatrix:
    if (!dtypeKindIsFloat(type->kind))
      return dtypeRefuse(why, "a matrix holds floats, not %s", kind);
    return checkSides(type, "a side of a matrix", DtypeMaxMatrixSide, why);
  case DtypeFormImage:
    if (type->kind != DtypeKindF16 && type->kind != DtypeKindF32)
      return dtypeRefuse(why, "an image holds f16 or f32, not %s", kind);
    return checkSides(type, "a side of an image", DtypeMaxImageSide, why);
  case DtypeFormPointer:
    return checkPointer(type, why);
  case DtypeFormTensor:
  case DtypeFormMemRef:
    return checkBuiltin(type, why);
  default:
    return dtypeRefuse(why, "%d is not a form of type", (int)type->form);
  }
}

//===----------------------------------------------------------------------===//
// Questions, and types derived from others
//===----------------------------------------------------------------------===//

static bool hasLanes(const DtypeTypeSpec *type) {
  return type->form == DtypeFormVector || type->form == DtypeFormMatrix;
}

bool dtypeSpecIsValue(const DtypeTypeSpec *type) {
  return type->form == DtypeFormScalar || type->form == DtypeFormTensor ||
         hasLanes(type);
}

bool dtypeSpecIsStatic(const DtypeTypeSpec *type) {
  for (int i = 0; i < type->rank; ++i)
    if (type->shape[i] == DTYPE_DYNAMIC)
      return false;
  return true;
}

bool dtypeSpecSameShape(const DtypeTypeSpec *a, const DtypeTypeSpec *b) {
  return (a->form == b->form || (hasLanes(a) && hasLanes(b))) &&
         a->rank == b->rank &&
         memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

bool dtypeSpecEquivalent(const DtypeTypeSpec *a, const DtypeTypeSpec *b) {
  return a->kind == b->kind && dtypeSpecSameShape(a, b) &&
         a->space == b->space && a->length == b->length && a->lanes == b->lanes;
}

int64_t dtypeSpecCount(const DtypeTypeSpec *type) {
  int64_t count = 1;
  for (int i = 0; i < type->rank; ++i)
    if (__builtin_mul_overflow(count, type->shape[i], &count))
      count = INT64_MAX;
  return count;
}

DtypeTypeSpec dtypeSpecScalar(const DtypeTypeSpec *type) {
  return (DtypeTypeSpec){DtypeFormScalar, type->kind, .builtin = type->builtin};
}

DtypeTypeSpec dtypeSpecWithKind(const DtypeTypeSpec *type, DtypeKind kind) {
  DtypeTypeSpec result = *type;
  result.kind = kind;
  if (type->form == DtypeFormMatrix && !dtypeKindIsFloat(kind)) {
    result.form = DtypeFormVector;
    result.builtin = true;
  }
  return result;
}

static DtypeTypeSpec vectorOf(DtypeKind kind, int64_t lanes) {
  return (DtypeTypeSpec){DtypeFormVector, kind, .rank = 1, .shape = {lanes}};
}

DtypeTypeSpec dtypeSpecLoaded(const DtypeTypeSpec *type) {
  if (type->form != DtypeFormPointer)
    return *type;
  if (type->rank == 0 && type->lanes <= 1)
    return dtypeSpecScalar(type);
  return vectorOf(type->kind, type->rank ? type->shape[0] : type->lanes);
}

DtypeTypeSpec dtypeSpecTexel(void) {
  return vectorOf(DtypeKindF32, DtypeTexelLanes);
}

DtypeTypeSpec dtypeSpecLowered(const DtypeTypeSpec *type) {
  DtypeTypeSpec result = *type;
  if (type->form == DtypeFormPointer) {
    bool bytes = type->kind == DtypeKindBool || type->kind == DtypeKindVoid;
    result = (DtypeTypeSpec){DtypeFormMemRef, bytes ? DtypeKindU8 : type->kind,
                             .rank = type->rank + 1,
                             .shape = {type->length, type->shape[0]}};
  } else if (type->form == DtypeFormImage) {
    result.form = DtypeFormMemRef;
    result.shape[result.rank++] = DtypeTexelLanes;
  } else if (type->form == DtypeFormMatrix) {
    result.form = DtypeFormVector;
  }
  result.builtin = true;
  return result;
}

//===----------------------------------------------------------------------===//
// Broadcasts and casts
//===----------------------------------------------------------------------===//

/// NumPy's rule: align the last sizes, and stretch those that are 1.
static bool broadcastTensors(DtypeTypeSpec *shape, const DtypeTypeSpec *other) {
  DtypeTypeSpec longer = shape->rank >= other->rank ? *shape : *other;
  const DtypeTypeSpec *shorter = shape->rank >= other->rank ? other : shape;
  int64_t *sizes = longer.shape + longer.rank - shorter->rank;
  for (int i = 0; i < shorter->rank; ++i) {
    int64_t size = shorter->shape[i];
    if (sizes[i] == 1 || (sizes[i] == DTYPE_DYNAMIC && size != 1))
      sizes[i] = size;
    else if (size != 1 && !dtypeSizesAgree(size, sizes[i]))
      return false;
  }
  *shape = dtypeSpecWithKind(&longer, shape->kind);
  return true;
}

/// Tells whether every texel of `image` can meet the whole of `value`.
static bool meetsTexels(const DtypeTypeSpec *image,
                        const DtypeTypeSpec *value) {
  DtypeTypeSpec texel = dtypeSpecTexel();
  return image->form == DtypeFormImage &&
         (value->form == DtypeFormScalar || dtypeSpecSameShape(value, &texel));
}

bool dtypeSpecBroadcast(DtypeTypeSpec *shape, const DtypeTypeSpec *other,
                        DtypeReason *why) {
  bool builtin = shape->builtin && other->builtin;
  if (meetsTexels(other, shape)) {
    *shape = *other;
  } else if (shape->form == DtypeFormScalar ||
             (other->form == DtypeFormMatrix &&
              dtypeSpecSameShape(shape, other))) {
    DtypeKind kind = shape->kind;
    *shape = *other;
    shape->kind = kind;
  } else if (other->form != DtypeFormScalar && !meetsTexels(shape, other) &&
             !dtypeSpecSameShape(shape, other) &&
             !(shape->form == DtypeFormTensor && other->form == shape->form &&
               broadcastTensors(shape, other))) {
    return dtypeRefuse(why, "cannot combine %s with %s",
                       dtypeSpecPhrase(shape).text,
                       dtypeSpecPhrase(other).text);
  }
  // Only a scalar or a short vector has both spellings.
  if (shape->form == DtypeFormScalar ||
      (shape->form == DtypeFormVector && checkLanes(shape, NULL)))
    shape->builtin = builtin;
  return true;
}

static bool shapesAgree(const DtypeTypeSpec *a, const DtypeTypeSpec *b) {
  for (int i = 0; i < a->rank && i < b->rank; ++i)
    if (!dtypeSizesAgree(a->shape[i], b->shape[i]))
      return false;
  return a->rank == b->rank;
}

bool dtypeSpecCastIsView(const DtypeTypeSpec *from, const DtypeTypeSpec *to) {
  return from->form == DtypeFormMemRef || to->form == DtypeFormMemRef ||
         to->form == DtypeFormPointer ||
         (to->form == DtypeFormImage && dtypeSpecEquivalent(from, to));
}

static bool canView(const DtypeTypeSpec *from, const DtypeTypeSpec *to) {
  DtypeTypeSpec a = dtypeSpecLowered(from), b = dtypeSpecLowered(to);
  bool sameBits = a.kind == b.kind ||
                  (dtypeKindGetSize(a.kind) == dtypeKindGetSize(b.kind) &&
                   a.kind >= DtypeKindI8 && a.kind <= DtypeKindU64 &&
                   b.kind >= DtypeKindI8 && b.kind <= DtypeKindU64);
  if (from->form != DtypeFormMemRef && to->form != DtypeFormMemRef &&
      (from->kind != to->kind || from->space != to->space))
    return false;
  return a.form == b.form && sameBits && shapesAgree(&a, &b);
}

bool dtypeSpecCanCast(const DtypeTypeSpec *from, const DtypeTypeSpec *to,
                      DtypeReason *why) {
  if (from->form == DtypeFormUnknown || to->form == DtypeFormUnknown)
    return true;
  if (dtypeSpecCastIsView(from, to))
    return canView(from, to) ||
           dtypeRefuse(why,
                       "cannot view %s as %s: a view keeps the elements, "
                       "the sizes and the address space",
                       dtypeSpecPhrase(from).text, dtypeSpecPhrase(to).text);
  DtypeTypeSpec value = dtypeSpecLoaded(from);
  if (value.kind == DtypeKindVoid || to->kind == DtypeKindVoid)
    return dtypeRefuse(why, "cannot cast to or from void");
  bool tensor = value.form == DtypeFormTensor;
  if (dtypeSpecSameShape(&value, to) ||
      (tensor && to->form == DtypeFormTensor && shapesAgree(&value, to)) ||
      (tensor && to->form == DtypeFormScalar && value.rank == 0) ||
      (value.form == DtypeFormScalar && dtypeSpecIsValue(to) &&
       dtypeSpecIsStatic(to)))
    return true;
  return dtypeRefuse(why, "cannot cast %s to %s: the shapes must be the same",
                     dtypeSpecPhrase(&value).text, dtypeSpecPhrase(to).text);
}
