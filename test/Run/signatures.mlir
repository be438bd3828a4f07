// Every sort of builtin argument and result reaches the function and comes back.

// RUN: dtype-run %s -e scalars true -128 255 -32768 4294967295 -9223372036854775808 \
// RUN:   18446744073709551615 -7 448 -57344 0.1 0.1 0.1 0.1 | FileCheck %s --check-prefix=SCALARS --match-full-lines
// SCALARS:      result0: bool = true
// SCALARS-NEXT: result1: i8 = -128
// SCALARS-NEXT: result2: u8 = 255
// SCALARS-NEXT: result3: i16 = -32768
// SCALARS-NEXT: result4: i32 = -1
// SCALARS-NEXT: result5: i64 = -9223372036854775808
// SCALARS-NEXT: result6: u64 = 18446744073709551615
// SCALARS-NEXT: result7: index = -7
// SCALARS-NEXT: result8: f8E4M3FN = 448
// SCALARS-NEXT: result9: f8E5M2 = -57344
// SCALARS-NEXT: result10: f16 = 0.099975586
// SCALARS-NEXT: result11: bf16 = 0.100097656
// SCALARS-NEXT: result12: f32 = 0.1
// SCALARS-NEXT: result13: f64 = 0.1
func.func @scalars(%a: i1, %b: i8, %c: ui8, %d: si16, %e: i32, %f: i64, %g: ui64, %h: index,
                   %i: f8E4M3FN, %j: f8E5M2, %k: f16, %l: bf16, %m: f32, %n: f64)
    -> (i1, i8, ui8, si16, i32, i64, ui64, index, f8E4M3FN, f8E5M2, f16, bf16, f32, f64) {
  return %a, %b, %c, %d, %e, %f, %g, %h, %i, %j, %k, %l, %m, %n
    : i1, i8, ui8, si16, i32, i64, ui64, index, f8E4M3FN, f8E5M2, f16, bf16, f32, f64
}

// Three lanes are padded in registers, and a vector of bits is packed.
// RUN: dtype-run %s -e vectors '[[1, 2, 3], [4, 5, 6]]' '[[1, 0, 1], [0, 0, 1]]' '[3, 4]' 9 \
// RUN:   | FileCheck %s --check-prefix=VECTORS --match-full-lines
// VECTORS:      result0: 2x3xf32 = {{\[}}[1, -2, 3], [-4, -5, 6]]
// VECTORS-NEXT: result1: 2x3xbool = {{\[}}[true, false, true], [false, false, true]]
// VECTORS-NEXT: result2: 2xf64 = [-7, 24]
// VECTORS-NEXT: result3: i16 = 9
func.func @vectors(%v: vector<2x3xf32>, %mask: vector<2x3xi1>, %z: complex<f64>, %s: vector<i16>)
    -> (vector<2x3xf32>, vector<2x3xi1>, complex<f64>, vector<i16>) {
  %negated = arith.negf %v : vector<2x3xf32>
  %r = arith.select %mask, %v, %negated : vector<2x3xi1>, vector<2x3xf32>
  %square = complex.mul %z, %z : complex<f64>
  return %r, %mask, %square, %s : vector<2x3xf32>, vector<2x3xi1>, complex<f64>, vector<i16>
}

// The buffer that is written is an output even if no value changes; the others are not.
// RUN: dtype-run %s -e layouts '[[1, 2, 3], [4, 5, 6]]' 2x3=10 0 | FileCheck %s --check-prefix=LAYOUTS --implicit-check-not=arg
// RUN: dtype-run %s -e layouts 0 2x3=0 0 | FileCheck %s --check-prefix=ZEROS
// LAYOUTS: arg2: 2x3xi32 = {{\[}}[11, 12, 13], [14, 15, 16]]
// ZEROS: arg2: 2x3xi32 = {{\[}}[0, 0, 0], [0, 0, 0]]
!gaps = memref<2x3xi32, strided<[1, 5], offset: 7>>
!open = memref<?x?xi32, strided<[?, 2], offset: ?>>
!backwards = memref<2x3xi32, strided<[-3, -1], offset: 5>>
func.func @layouts(%a: !gaps, %b: !open, %sum: !backwards) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %x = memref.load %a[%i, %j] : !gaps
      %y = memref.load %b[%i, %j] : !open
      %s = arith.addi %x, %y : i32
      memref.store %s, %sum[%i, %j] : !backwards
    }
  }
  return
}

// A result may be new, returned twice, a view of an argument, or a constant.
// RUN: dtype-run %s -e owners '[1, 2, 3, 4]' | FileCheck %s --check-prefix=OWNERS --match-full-lines
// OWNERS:      result0: 4xf32 = [1, 2, 3, 4]
// OWNERS-NEXT: result1: 2xf32 = [2, 4]
// OWNERS-NEXT: result2: 2xf32 = [2, 4]
// OWNERS-NEXT: result3: 2xf32 = [7, 8]
memref.global "private" constant @table : memref<2xf32> = dense<[7.0, 8.0]>
!odd = memref<2xf32, strided<[2], offset: 1>>
func.func @owners(%a: memref<4xf32>) -> (memref<4xf32>, !odd, !odd, memref<2xf32>) {
  %new = memref.alloc() : memref<4xf32>
  memref.copy %a, %new : memref<4xf32> to memref<4xf32>
  %of_new = memref.subview %new[1] [2] [2] : memref<4xf32> to !odd
  %of_argument = memref.subview %a[1] [2] [2] : memref<4xf32> to !odd
  %table = memref.get_global @table : memref<2xf32>
  return %new, %of_new, %of_argument, %table : memref<4xf32>, !odd, !odd, memref<2xf32>
}

// RUN: dtype-run %s -e tensors '[[1, 2], [3, 4]]' 5 | FileCheck %s --check-prefix=TENSORS --implicit-check-not=arg
// RUN: dtype-run %s -e tensors 0=1 5 | FileCheck %s --check-prefix=EMPTY
// TENSORS: result0: 2x2xf64 = {{\[}}[1, 4], [9, 16]]
// TENSORS: result1: f16 = 5
// EMPTY: result0: 0x2xf64 = []
func.func @tensors(%t: tensor<?x2xf64>, %s: tensor<f16>) -> (tensor<?x2xf64>, tensor<f16>) {
  %r = arith.mulf %t, %t : tensor<?x2xf64>
  return %r, %s : tensor<?x2xf64>, tensor<f16>
}

// RUN: dtype-run %s -e unranked '[[[1], [2]]]' | FileCheck %s --check-prefix=UNRANKED
// UNRANKED: result0: index = 3
// UNRANKED: result1: 1x2x1xi8 = {{\[\[}}[1], [2]]]
func.func @unranked(%m: memref<*xi8>) -> (index, memref<*xi8>) {
  %rank = memref.rank %m : memref<*xi8>
  return %rank, %m : index, memref<*xi8>
}

// RUN: dtype-run %s -e lanes '[[1, 2, 3, 4], [5, 6, 7, 8]]' | FileCheck %s --check-prefix=LANES
// LANES: result0: 4xf32 = [5, 6, 7, 8]
// LANES: result1: 2x4xf32 = {{\[}}[1, 2, 3, 4], [5, 6, 7, 8]]
func.func @lanes(%m: memref<?xvector<4xf32>>) -> (vector<4xf32>, memref<?xvector<4xf32>>) {
  %v = affine.load %m[1] : memref<?xvector<4xf32>>
  return %v, %m : vector<4xf32>, memref<?xvector<4xf32>>
}

// RUN: dtype-run %s -e frees 2=3 | FileCheck %s --check-prefix=FREES
// FREES: result0: f32 = 3
func.func @frees(%m: memref<?xf32>) -> f32 {
  %x = affine.load %m[0] : memref<?xf32>
  memref.dealloc %m : memref<?xf32>
  return %x : f32
}

// RUN: not dtype-run %s -e odd_width 1 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: signatures.mlir:[[@LINE+1]]:1: error: cannot call @odd_width: no typed tensor can stand for i24
func.func @odd_width(%x: i24) {
  return
}

// RUN: not dtype-run %s -e padded 1 2>&1 | FileCheck %s --check-prefix=PADDED
// PADDED: error: cannot call @padded: no typed tensor can stand for memref<2xvector<3xf32>>
func.func @padded(%x: memref<2xvector<3xf32>>) {
  return
}
