// The rules need neither a context nor a header of MLIR. Their tables are
// checked in Promote/tables.py.
// RUN: %cc %s %libdtype -o %t && %t

#include "dtype-c/Rules/Promotion.h"
#include "dtype-c/Rules/Value.h"

#undef NDEBUG
#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#define K(name) DtypeKind##name

static void testKinds(void) {
  for (DtypeKind kind = 0; kind < DtypeNumKinds; ++kind) {
    const char *name = dtypeKindGetName(kind);
    assert(dtypeKindParse(name, strlen(name)) == kind);
  }
  assert(dtypeKindParse("f16x", 3) == K(F16));
  assert(dtypeKindParse("f1", 2) == K(Unknown));
  assert(dtypeKindGetSize(K(F64)) == 8 && dtypeKindGetSize(K(Bool)) == 1);
  assert(dtypeKindGetSize(K(Void)) == 0 && dtypeKindGetSize(K(Unknown)) == -1);
  assert(dtypeKindGetSize(DtypeNumKinds) == -1);
  assert(dtypeLatticeParse("c", 1) == DtypeLatticeUnknown);
  assert(!strcmp(dtypeLatticeGetName(DtypeLatticeJax), "jax"));
}

static double limit(DtypeKind kind, DtypeLimit which) {
  return dtypeValueGetDouble(dtypeKindGetLimit(kind, which));
}

static void testLimits(void) {
  assert(limit(K(F32), DtypeLimitLowest) == -FLT_MAX);
  assert(limit(K(F32), DtypeLimitEpsilon) == FLT_EPSILON);
  assert(limit(K(F64), DtypeLimitSmallestNormal) == DBL_MIN);
  assert(limit(K(F64), DtypeLimitSmallest) == DBL_TRUE_MIN);
  assert(limit(K(F16), DtypeLimitMax) == 65504);
  assert(limit(K(F8E4M3FN), DtypeLimitMax) == 448);
  assert(limit(K(F8E5M2), DtypeLimitMax) == 57344);
  assert(limit(K(BF16), DtypeLimitEpsilon) == 0x1p-7);
  assert(limit(K(I8), DtypeLimitLowest) == -128);
  assert(limit(K(U16), DtypeLimitLowest) == 0);
  assert(limit(K(Bool), DtypeLimitMax) == 1);
  assert(dtypeKindGetLimit(K(U64), DtypeLimitMax).bits == UINT64_MAX);
  assert(dtypeKindGetLimit(K(Index), DtypeLimitMax).bits == INT64_MAX);
  assert(dtypeKindGetLimit(K(I8), DtypeLimitEpsilon).kind == K(Unknown));
  assert(dtypeKindGetLimit(K(Void), DtypeLimitMax).kind == K(Unknown));
}

static void testValues(void) {
  DtypeValue minus = dtypeValueOfInt64(-200), big = dtypeValueOfDouble(500);
  assert(dtypeValueGetInt64(dtypeValueCast(minus, K(I8), false)) == 56);
  assert(dtypeValueGetInt64(dtypeValueCast(minus, K(I8), true)) == -128);
  assert(dtypeValueCast(minus, K(I16), false).bits == 0xff38);
  assert(isnan(dtypeValueGetDouble(dtypeValueCast(big, K(F8E4M3FN), false))));
  assert(dtypeValueGetDouble(dtypeValueCast(big, K(F8E4M3FN), true)) == 448);
  assert(dtypeValueGetUInt64(dtypeValueOfDouble(-1)) == 0);
  assert(dtypeValueGetDouble(dtypeValueOfUInt64(UINT64_MAX)) == 0x1p64);
  assert(dtypeValueCast(big, K(Void), false).kind == K(Unknown));
  assert(dtypeValueGetDouble((DtypeValue){K(Unknown), 1}) == 0);

  unsigned char bytes[] = {7, 7, 7, 7};
  dtypeValueStore(dtypeValueCast(big, K(BF16), false), bytes + 1);
  assert(!memcmp(bytes, "\7\xfa\x43\7", 4));
  assert(dtypeValueGetDouble(dtypeValueLoad(K(BF16), bytes + 1)) == 500);
  assert(dtypeValueLoad(K(Bool), bytes).bits == 1);
}

static DtypeTypeSpec scalar(DtypeKind kind) {
  return (DtypeTypeSpec){.form = DtypeFormScalar, .kind = kind};
}

static DtypeTypeSpec vector(DtypeKind kind, int64_t lanes) {
  return (DtypeTypeSpec){DtypeFormVector, kind, 1, .shape = {lanes}};
}

static DtypeTypeSpec pointer(DtypeTypeSpec element, DtypeAddressSpace space) {
  element.form = DtypeFormPointer;
  element.space = space;
  element.length = DTYPE_DYNAMIC;
  element.lanes = 1;
  return element;
}

static bool joinsTo(DtypeTypeSpec a, DtypeTypeSpec b, DtypeTypeSpec expected) {
  DtypeTypeSpec got =
      dtypeLeastUpperType(DtypeLatticeSvod, (DtypeTypeSpec[]){a, b}, 2);
  return got.form == expected.form && got.kind == expected.kind &&
         got.rank == expected.rank && got.shape[0] == expected.shape[0];
}

static void testLeastUpperType(void) {
  DtypeTypeSpec none = {.kind = K(Unknown)};
  DtypeTypeSpec half = {DtypeFormImage, K(F16), 2, .shape = {2, 3}};
  DtypeTypeSpec full = {DtypeFormImage, K(F32), 2, .shape = {4, 4}};
  DtypeTypeSpec global = pointer(vector(K(U8), 4), DtypeAddressSpaceGlobal);
  DtypeTypeSpec local = pointer(vector(K(U8), 4), DtypeAddressSpaceLocal);
  assert(dtypeLeastUpperType(DtypeLatticeSvod, NULL, 0).form == DtypeFormNone);
  assert(dtypeLeastUpperKind(DtypeLatticeSvod, NULL, 0) == K(Unknown));
  assert(joinsTo(half, full, half) && joinsTo(scalar(K(F64)), half, half));
  assert(joinsTo(global, global, global));
  assert(joinsTo(global, local, vector(K(U8), 4)));
  assert(joinsTo(global, vector(K(I8), 4), vector(K(I16), 4)));
  assert(joinsTo(vector(K(I8), 2), vector(K(F16), 4), scalar(K(F16))));
  assert(joinsTo(vector(K(I8), 2), scalar(K(I8)), scalar(K(I8))));
  assert(joinsTo(scalar(K(Index)), scalar(K(I8)), none));
  assert(joinsTo(vector(K(I8), 0), scalar(K(I8)), none));
}

/// For each source, a letter for each target in the order of the kinds.
static const char *const safe[DtypeNumKinds] = {
    [K(Bool)] = "yyyyyyyyyyyyyyyyy",   [K(I8)] = ".y.y.y.y.yyyyyy.y",
    [K(U8)] = "..yyyyyyyyyyyyy.y",     [K(I16)] = "...y.y.y.yyyyyy.y",
    [K(U16)] = "....yyyyyyyyyyy.y",    [K(I32)] = ".....y.y.yyyyyy.y",
    [K(U32)] = "......yyyyyyyyy.y",    [K(I64)] = ".......y........y",
    [K(U64)] = "........y.......y",    [K(F8E4M3FN)] = ".........y.yyyy..",
    [K(F8E5M2)] = "..........yyyyy..", [K(F16)] = "...........y.yy..",
    [K(BF16)] = "............yyy..",   [K(F32)] = ".............yy..",
    [K(F64)] = "..............y..",    [K(Void)] = "...............y.",
    [K(Index)] = ".......y........y"};

static void testCasts(void) {
  for (DtypeKind from = 0; from < DtypeNumKinds; ++from)
    for (DtypeKind to = 0; to < DtypeNumKinds; ++to)
      assert(dtypeKindCastIsSafe(from, to) == (safe[from][to] == 'y'));
  assert(!dtypeKindCastIsSafe(K(Unknown), K(Unknown)));
  assert(!dtypeKindCastIsLossless(K(Unknown), K(Unknown)));
  assert(dtypeKindCastIsLossless(K(Index), K(I64)));

  DtypeTypeSpec one = scalar(K(I8)), two = vector(K(I8), 2),
                four = vector(K(F16), 4);
  DtypeTypeSpec buffer = pointer(one, DtypeAddressSpaceGlobal);
  assert(dtypeCastIsSafe(&one, &four) && dtypeCastIsLossless(&one, &four));
  assert(dtypeCastIsSafe(&two, &one) && !dtypeCastIsLossless(&two, &one));
  assert(!dtypeCastIsSafe(&two, &four) && !dtypeCastIsLossless(&two, &four));
  assert(!dtypeCastIsSafe(&buffer, &buffer));
  assert(!dtypeCastIsLossless(&buffer, &one));
}

int main(void) {
  testKinds();
  testLimits();
  testValues();
  testLeastUpperType();
  testCasts();
}
