// RUN: dtype-opt %s --dtype-lower-to-std --allow-unregistered-dialect --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s --implicit-check-not=dtype.

// CHECK: @values(i8, i1, index, vector<4xi16>, vector<3x4xf32>, tensor<?xi8>, tuple<f16>)
func.func private @values(!dtype.scalar<u8>, !dtype.scalar<bool>, !dtype.scalar<index>,
                          !dtype.vector<4xu16>, !dtype.matrix<3x4xf32>, tensor<?xui8>,
                          tuple<!dtype.scalar<f16>>)

// CHECK: @buffers(memref<?xf32>, memref<64x4xf32>, memref<8xi8>, memref<?xi8>, memref<32x64x4xf16>)
func.func private @buffers(!dtype.ptr<f32, global>, !dtype.ptr<4xf32, local, 64>,
                           !dtype.ptr<bool, register, 8, 4>, !dtype.ptr<void, global>,
                           !dtype.image<32x64xf16>)

// CHECK: memref.global constant @table : memref<2xi8> = dense<[1, -1]>
memref.global constant @table : memref<2xui8> = dense<[1, 255]>

// An op that may read the sign keeps it.
// CHECK-LABEL: @signs(%arg0: i8) -> i8
// CHECK-NEXT: %[[IN:.*]] = builtin.unrealized_conversion_cast %arg0 : i8 to ui8
// CHECK-NEXT: %[[OUT:.*]] = "other.halve"(%[[IN]]) : (ui8) -> ui8
// CHECK-NEXT: %[[BACK:.*]] = builtin.unrealized_conversion_cast %[[OUT]] : ui8 to i8
// CHECK-NEXT: arith.maxui %[[BACK]], %arg0
func.func @signs(%x: ui8) -> ui8 {
  %0 = "other.halve"(%x) : (ui8) -> ui8
  %1 = dtype.max %0, %x : (ui8, ui8) -> ui8
  return %1 : ui8
}

// -----

// With nothing of the dialect in it, a module is left alone.
// CHECK: @untouched(tensor<4xui8>)
func.func private @untouched(tensor<4xui8>)

// -----

func.func @unknown(%x: f32) {
  // expected-error @+1 {{cannot lower !dtype.unknown: run --dtype-promote first}}
  %0 = dtype.neg %x : (f32) -> !dtype.unknown
  return
}

// -----

// expected-error @+1 {{cannot lower () -> !dtype.scalar<void>: void has no values}}
func.func private @void() -> !dtype.scalar<void>

// -----

// expected-error @+1 {{a tensor must hold scalars}}
func.func private @nested(tensor<2x!dtype.ptr<f32, global>>)
