// The constructors and getters of the types.
// RUN: %cc %s %libdtype -o %t && %t 2>&1 | FileCheck %s

#include "dtype-c/Dialect.h"

#undef NDEBUG
#include <assert.h>

static MlirContext context;

static MlirType parse(const char *text) {
  return mlirTypeParseGet(context, mlirStringRefCreateFromCString(text));
}

static bool is(MlirType type, const char *text, MlirTypeID id) {
  return mlirTypeEqual(type, parse(text)) &&
         mlirTypeIDEqual(mlirTypeGetTypeID(type), id);
}

static void testEachType(void) {
  // The first constructor loads the dialect.
  MlirType scalar = dtypeScalarTypeGet(context, DtypeKindU8);
  assert(is(scalar, "!dtype.scalar<u8>", dtypeScalarTypeGetTypeID()));
  assert(dtypeTypeIsAScalar(scalar) && !dtypeTypeIsAScalar(parse("ui8")));

  MlirType vector = dtypeVectorTypeGet(context, DtypeKindF32, 4);
  assert(is(vector, "!dtype.vector<4xf32>", dtypeVectorTypeGetTypeID()));
  assert(dtypeTypeIsAVector(vector) && dtypeVectorTypeGetLanes(vector) == 4);

  MlirType matrix = dtypeMatrixTypeGet(context, DtypeKindBF16, 3, 4);
  assert(is(matrix, "!dtype.matrix<3x4xbf16>", dtypeMatrixTypeGetTypeID()));
  assert(dtypeTypeIsAMatrix(matrix) && dtypeMatrixTypeGetColumns(matrix) == 3 &&
         dtypeMatrixTypeGetRows(matrix) == 4);

  MlirType image = dtypeImageTypeGet(context, DtypeKindF16, 32, 64);
  assert(is(image, "!dtype.image<32x64xf16>", dtypeImageTypeGetTypeID()));
  assert(dtypeTypeIsAImage(image) && dtypeImageTypeGetHeight(image) == 32 &&
         dtypeImageTypeGetWidth(image) == 64);

  MlirType pointer = dtypePointerTypeGet(parse("vector<4xf32>"),
                                         DtypeAddressSpaceLocal, 64, 1);
  assert(
      is(pointer, "!dtype.ptr<4xf32, local, 64>", dtypePointerTypeGetTypeID()));
  assert(dtypeTypeIsAPointer(pointer) &&
         mlirTypeEqual(dtypePointerTypeGetElementType(pointer), vector) &&
         dtypePointerTypeGetAddressSpace(pointer) == DtypeAddressSpaceLocal);
  pointer = parse("!dtype.ptr<u8, global, ?, 8>");
  assert(dtypePointerTypeGetLength(pointer) == DTYPE_DYNAMIC &&
         dtypePointerTypeGetLanes(pointer) == 8);

  MlirType unknown = dtypeUnknownTypeGet(context);
  assert(is(unknown, "!dtype.unknown", dtypeUnknownTypeGetTypeID()));
  assert(dtypeTypeIsAUnknown(unknown) && !dtypeTypeIsAUnknown(scalar));
}

static bool withKindIs(const char *from, DtypeKind kind, const char *to) {
  MlirType type = dtypeTypeWithKind(parse(from), kind);
  return to ? mlirTypeEqual(type, parse(to)) && dtypeTypeGetKind(type) == kind
            : mlirTypeIsNull(type);
}

static void testAnyType(void) {
  assert(withKindIs("!dtype.ptr<2xf64, local, 8>", DtypeKindU8,
                    "!dtype.ptr<2xu8, local, 8>"));
  assert(withKindIs("memref<*xf32, 3>", DtypeKindU8, "memref<*xui8, 3>"));
  assert(withKindIs("vector<[4]xi8>", DtypeKindBool, "vector<[4]xi1>"));
  assert(withKindIs("!dtype.image<1x1xf32>", DtypeKindBF16, NULL));
  assert(withKindIs("!dtype.unknown", DtypeKindF32, NULL));
  assert(withKindIs("tensor<2xf32>", DtypeKindVoid, NULL));
  assert(dtypeTypeGetKind(parse("si16")) == DtypeKindI16);
  assert(dtypeTypeGetKind(parse("i7")) == DtypeKindUnknown);
  assert(dtypeTypeGetKind(parse("complex<f32>")) == DtypeKindUnknown);
  for (DtypeKind kind = 0; kind < DtypeNumKinds; ++kind) {
    MlirType type = dtypeKindGetBuiltinType(context, kind);
    assert(kind == DtypeKindVoid ? mlirTypeIsNull(type)
                                 : dtypeTypeGetKind(type) == kind);
  }
  DtypeTypeSpec spec = dtypeTypeGetSpec(parse("tensor<?x2xui8>"));
  assert(spec.form == DtypeFormTensor && spec.shape[0] == DTYPE_DYNAMIC);
  assert(mlirTypeEqual(dtypeTypeGet(context, &spec), parse("tensor<?x2xui8>")));
}

static void refuse(MlirType type) { assert(mlirTypeIsNull(type)); }

static void refuseSpec(DtypeTypeSpec spec) {
  refuse(dtypeTypeGet(context, &spec));
}

static void testBadParameters(void) {
  // CHECK-NOT: error
  // CHECK: error: 99 is not a kind
  refuse(dtypeScalarTypeGet(context, (DtypeKind)99));
  // CHECK-NEXT: error: a lane count must be from 1 to 4096, not -4
  refuse(dtypeVectorTypeGet(context, DtypeKindI8, -4));
  // CHECK-NEXT: error: a matrix holds floats, not i8
  refuse(dtypeMatrixTypeGet(context, DtypeKindI8, 2, 2));
  // CHECK-NEXT: error: a side of an image must be from 1 to 65536, not 0
  refuse(dtypeImageTypeGet(context, DtypeKindF32, 1, 0));
  // CHECK-NEXT: error: a pointer must point to scalars or vectors
  refuse(dtypePointerTypeGet(parse("tensor<f32>"), 0, 1, 1));
  // CHECK-NEXT: error: 3 is not an address space
  refuse(dtypePointerTypeGet(parse("f32"), (DtypeAddressSpace)3, 1, 1));
  // CHECK-NEXT: error: 0 is not a form of type
  refuseSpec((DtypeTypeSpec){.form = DtypeFormNone});
  // CHECK-NEXT: error: expected no sizes, not 1
  refuseSpec((DtypeTypeSpec){DtypeFormScalar, .rank = 1});
  // CHECK-NEXT: error: a builtin type cannot hold void
  refuseSpec((DtypeTypeSpec){DtypeFormTensor, .kind = DtypeKindVoid});
  // CHECK-NEXT: error: a rank must be from 0 to 16, not 17
  refuseSpec((DtypeTypeSpec){DtypeFormTensor, .rank = 17});
  // CHECK-NEXT: error: -1 is not a size
  refuseSpec((DtypeTypeSpec){DtypeFormTensor, .rank = 1, .shape = {-1}});
}

int main(void) {
  context = mlirContextCreate();
  testEachType();
  testAnyType();
  testBadParameters();
  mlirContextDestroy(context);
}
