// Typed tensors: addressing, views, casts, checked sizes, and attributes.
// RUN: %cc %s %libdtype -o %t && %t

#include "dtype-c/Dtype.h"

#include "mlir-c/BuiltinAttributes.h"

#undef NDEBUG
#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#define SIZES(...) ((int64_t[]){__VA_ARGS__})

static void count(void *counter) { ++*(int *)counter; }

static void testAddressing(void) {
  DtypeTensor *t = dtypeTensorCreate(DtypeKindF64, 3, SIZES(2, 3, 4));
  char *data = dtypeTensorGetData(t);
  int64_t offset;
  assert(dtypeTensorGetElementSize(t) == 8 && (uintptr_t)data % 64 == 0);
  assert(dtypeTensorGetNumElements(t) == 24 && dtypeTensorIsContiguous(t));
  assert(!memcmp(dtypeTensorGetStrides(t), SIZES(12, 4, 1), 24));
  assert(dtypeTensorGetOffset(t, SIZES(1, 2, 3), &offset) && offset == 23);
  assert(dtypeTensorGetAddress(t, SIZES(1, 0, 1)) == data + 13 * 8);
  assert(*(double *)dtypeTensorGetAddress(t, SIZES(1, 2, 3)) == 0);
  assert(!dtypeTensorGetAddress(t, SIZES(0, 3, 0)));
  assert(!dtypeTensorGetOffset(t, SIZES(0, 0, -1), &offset));
  dtypeTensorDestroy(t);
}

static void testViews(void) {
  int16_t data[] = {300, -2};
  int releases = 0;
  DtypeTensor *column = dtypeTensorCreateFromData(
      DtypeKindI16, 2, SIZES(2, 1), SIZES(-1, 1), data + 1, count, &releases);
  assert(!dtypeTensorCreateBroadcast(column, 2, SIZES(4, 3)));
  assert(!dtypeTensorCreateBroadcast(column, 1, SIZES(2)));
  DtypeTensor *view = dtypeTensorCreateBroadcast(column, 3, SIZES(1, 2, 2));
  dtypeTensorDestroy(column);
  assert(releases == 0 && !dtypeTensorIsContiguous(view));
  assert(!memcmp(dtypeTensorGetStrides(view), SIZES(0, -1, 0), 24));
  assert(dtypeTensorGetAddress(view, SIZES(0, 1, 1)) == data);

  DtypeTensor *wrapped = dtypeTensorCreateCast(view, DtypeKindU8, false);
  DtypeTensor *clamped = dtypeTensorCreateCast(view, DtypeKindU8, true);
  assert(!memcmp(dtypeTensorGetData(wrapped), "\xfe\xfe\x2c\x2c", 4));
  assert(!memcmp(dtypeTensorGetData(clamped), "\0\0\xff\xff", 4));
  assert(!dtypeTensorAssign(wrapped, view));
  assert(dtypeTensorAssign(wrapped, clamped));
  assert(!memcmp(dtypeTensorGetData(wrapped), "\0\0\xff\xff", 4));
  dtypeTensorDestroy(wrapped);
  dtypeTensorDestroy(clamped);
  dtypeTensorDestroy(view);
  assert(releases == 1);
}

static void testRounding(void) {
  // By way of f32, the first would be a tie and give 0x4000.
  double data[] = {0x1.0100000200000p1, 1e300};
  DtypeTensor *wide = dtypeTensorCreateFromData(DtypeKindF64, 1, SIZES(2), NULL,
                                                data, NULL, NULL);
  for (int saturate = 0; saturate < 2; ++saturate) {
    DtypeTensor *narrow = dtypeTensorCreateCast(wide, DtypeKindBF16, saturate);
    uint16_t *bits = dtypeTensorGetData(narrow);
    assert(bits[0] == 0x4001 && bits[1] == (saturate ? 0x7F7F : 0x7F80));
    dtypeTensorDestroy(narrow);
  }
  assert(!dtypeTensorCreateCast(wide, DtypeKindVoid, false));
  dtypeTensorDestroy(wide);
}

/// With more elements than patterns, the cast goes through a table.
static void testLongCast(void) {
  enum { Count = 70000 };
  DtypeTensor *narrow = dtypeTensorCreate(DtypeKindI16, 1, SIZES(Count));
  int16_t *integers = dtypeTensorGetData(narrow);
  for (int i = 0; i < Count; ++i)
    integers[i] = (int16_t)(7 * i);
  DtypeTensor *bytes = dtypeTensorCreateCast(narrow, DtypeKindI8, true);
  DtypeTensor *wide = dtypeTensorCreateCast(bytes, DtypeKindF64, false);
  for (int i = 0; i < Count; ++i)
    assert(((double *)dtypeTensorGetData(wide))[i] ==
           fmax(-128, fmin(127, integers[i])));
  dtypeTensorDestroy(narrow);
  dtypeTensorDestroy(bytes);
  dtypeTensorDestroy(wide);
}

/// The pairs that have a vectorised loop, at a length that leaves a remainder.
static void testWideCasts(void) {
  enum { Count = 67 };
  const int64_t edges[] = {INT64_MIN, INT32_MIN - 1LL, INT32_MIN, -1,
                           INT32_MAX, INT32_MAX + 1LL, INT64_MAX};
  const float reals[] = {-0.0F, 0x1p-149F, 0.1F, -INFINITY, 0x1.fffffep127F};
  DtypeTensor *longs = dtypeTensorCreate(DtypeKindI64, 1, SIZES(Count));
  DtypeTensor *floats = dtypeTensorCreate(DtypeKindF32, 1, SIZES(Count));
  for (int i = 0; i < Count; ++i) {
    ((int64_t *)dtypeTensorGetData(longs))[i] = edges[i % 7];
    ((float *)dtypeTensorGetData(floats))[i] = reals[i % 5];
  }
  for (int saturate = 0; saturate < 2; ++saturate) {
    DtypeTensor *ints = dtypeTensorCreateCast(longs, DtypeKindI32, saturate);
    DtypeTensor *doubles =
        dtypeTensorCreateCast(floats, DtypeKindF64, saturate);
    for (int i = 0; i < Count; ++i) {
      double clamped = fmax(INT32_MIN, fmin(INT32_MAX, (double)edges[i % 7]));
      assert(((int32_t *)dtypeTensorGetData(ints))[i] ==
             (saturate ? clamped : (int32_t)edges[i % 7]));
      double wide = ((double *)dtypeTensorGetData(doubles))[i];
      assert(wide == (saturate ? fmax(-DBL_MAX, reals[i % 5]) : reals[i % 5]));
      assert(!signbit(wide) == !signbit(reals[i % 5]));
    }
    dtypeTensorDestroy(ints);
    dtypeTensorDestroy(doubles);
  }
  dtypeTensorDestroy(longs);
  dtypeTensorDestroy(floats);
}

static void testSizes(void) {
  const int64_t big = INT64_C(1) << 31;
  assert(dtypeTensorComputeSize(DtypeKindI8, 2, SIZES(big, big)) == big * big);
  assert(dtypeTensorComputeSize(DtypeKindI16, 2, SIZES(big, big)) == -1);
  assert(dtypeTensorComputeSize(DtypeKindF32, 2, SIZES(0, big)) == 0);
  assert(dtypeTensorComputeSize(DtypeKindF32, 3, SIZES(0, big, big)) == -1);
  assert(dtypeTensorComputeSize(DtypeKindF32, 0, NULL) == 4);
  assert(!dtypeTensorCreate(DtypeKindF32, 1, SIZES(-1)));
  assert(!dtypeTensorCreate(DtypeKindUnknown, 0, NULL));
  assert(!dtypeTensorCreate(DtypeKindF32, DtypeMaxRank + 1, NULL));
  assert(!dtypeTensorCreateFromData(DtypeKindF32, 1, SIZES(big), SIZES(-big),
                                    NULL, NULL, NULL));
}

static MlirAttribute parse(MlirContext context, const char *text) {
  MlirAttribute attr =
      mlirAttributeParseGet(context, mlirStringRefCreateFromCString(text));
  assert(!mlirAttributeIsNull(attr));
  return attr;
}

static void testAttributes(MlirContext context) {
  static const struct {
    const char *text;
    /// The first bytes of the tensor.
    const char *bytes;
  } cases[] = {
      {"dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>", "\1\xfe\3\4"},
      {"dense<[1, 0, 0, 0, 0, 0, 0, 0, 1]> : tensor<9xi1>", "\1"},
      {"dense<[true, true, false]> : tensor<3xi1>", "\1\1"},
      {"dense<true> : tensor<20xi1>", "\1"},
      {"dense<[1.5, 0x7FC1]> : tensor<2xbf16>", "\xc0\x3f\xc1\x7f"},
      {"dense<[448.0, -2.0]> : tensor<2xf8E4M3FN>", "\x7e\xc0"},
      {"dense<65535> : tensor<ui16>", "\xff\xff"},
      {"dense<[-1, 2]> : tensor<2xindex>",
       "\xff\xff\xff\xff\xff\xff\xff\xff\2"},
      {"dense<0.1> : tensor<1000000x1000000xf32>", "\xcd\xcc\xcc\x3d"},
      {"dense<> : tensor<3x0xf64>", ""},
      {"dense<> : tensor<0xi1>", ""},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
    MlirAttribute attr = parse(context, cases[i].text);
    DtypeTensor *tensor = dtypeTensorCreateFromAttribute(attr);
    const char *bytes = cases[i].bytes;
    assert(!memcmp(dtypeTensorGetData(tensor), bytes, strlen(bytes)));
    assert(mlirAttributeEqual(dtypeTensorGetAttribute(context, tensor), attr));
    dtypeTensorDestroy(tensor);
  }

  MlirAttribute dense = parse(context, "dense<[7, -3]> : tensor<2xi32>");
  DtypeTensor *tensor = dtypeTensorCreateFromAttribute(
      mlirUnmanagedDenseInt32ResourceElementsAttrGet(
          mlirAttributeGetType(dense), mlirStringRefCreateFromCString("pair"),
          2, (int32_t[]){7, -3}));
  assert(mlirAttributeEqual(dtypeTensorGetAttribute(context, tensor), dense));
  dtypeTensorDestroy(tensor);

  static const char *const refused[] = {
      "1.0 : f32", "dense<1> : tensor<2xi4>",
      "dense<(1.0, 2.0)> : tensor<complex<f32>>",
      "dense_resource<__elided__> : tensor<2xf32>"};
  for (size_t i = 0; i < sizeof refused / sizeof *refused; ++i)
    assert(!dtypeTensorCreateFromAttribute(parse(context, refused[i])));
}

int main(void) {
  testAddressing();
  testViews();
  testRounding();
  testLongCast();
  testWideCasts();
  testSizes();
  MlirContext context = mlirContextCreate();
  testAttributes(context);
  mlirContextDestroy(context);
}
