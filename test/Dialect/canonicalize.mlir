// What folds, and what must not. The values of all folds are compared with
// running code in LowerToStd/ and Promote/.

// RUN: dtype-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @identity
// CHECK-NEXT: return %arg0, %arg1
func.func @identity(%x: f32, %n: !dtype.scalar<u8>) -> (f32, !dtype.scalar<u8>) {
  %0 = dtype.cast %x : f32 to f32
  %1 = dtype.cast saturate %n : !dtype.scalar<u8> to !dtype.scalar<u8>
  return %0, %1 : f32, !dtype.scalar<u8>
}

// CHECK-LABEL: @saturation_clamps_infinity
// CHECK-NEXT: dtype.cast saturate %arg0 : f16 to f16
// CHECK-NEXT: dtype.cast saturate %arg0 : f16 to f32
// CHECK-NEXT: dtype.cast %{{.*}} : f32 to f64
func.func @saturation_clamps_infinity(%x: f16) -> (f16, f64) {
  %0 = dtype.cast saturate %x : f16 to f16
  %1 = dtype.cast saturate %x : f16 to f32
  %2 = dtype.cast %1 : f32 to f64
  return %0, %2 : f16, f64
}

// CHECK-LABEL: @lossless_first_step
// CHECK-NEXT: %[[B:.*]] = dtype.cast saturate %arg0 : f16 to f8E5M2
// CHECK-NEXT: return %arg0, %[[B]]
func.func @lossless_first_step(%x: f16) -> (f16, f8E5M2) {
  %wide = dtype.cast %x : f16 to !dtype.scalar<f64>
  %back = dtype.cast %wide : !dtype.scalar<f64> to f16
  %small = dtype.cast saturate %wide : !dtype.scalar<f64> to f8E5M2
  return %back, %small : f16, f8E5M2
}

// CHECK-LABEL: @rounding_stays
// CHECK-NEXT: f64 to f32
// CHECK-NEXT: f32 to bf16
// CHECK-NEXT: f32 to f64
func.func @rounding_stays(%x: f64) -> (bf16, f64) {
  %0 = dtype.cast %x : f64 to f32
  %1 = dtype.cast %0 : f32 to bf16
  %2 = dtype.cast %0 : f32 to f64
  return %1, %2 : bf16, f64
}

// -1 gives 0 by way of a float, and 255 directly.
// CHECK-LABEL: @clamping_stays
// CHECK-NEXT: i8 to f32
// CHECK-NEXT: f32 to ui8
// CHECK-NEXT: i8 to i32
func.func @clamping_stays(%x: i8) -> (ui8, i32) {
  %0 = dtype.cast %x : i8 to f32
  %1 = dtype.cast %0 : f32 to ui8
  %2 = dtype.cast %0 : f32 to i32
  return %1, %2 : ui8, i32
}

// CHECK-LABEL: @constants
// CHECK-DAG: dtype.constant 2.048000e+03 : !dtype.scalar<f16>
// CHECK-DAG: dtype.constant dense<2.051000e+03> : tensor<1000x1000xf32>
// CHECK-DAG: dtype.exp
func.func @constants() -> (!dtype.scalar<f16>, tensor<1000x1000xf32>, f32) {
  %x = arith.constant 2049.0 : f32
  %twos = dtype.constant 2 : tensor<1000x1000xui8>
  %0 = dtype.cast %x : f32 to !dtype.scalar<f16>
  %1 = dtype.add %twos, %x : (tensor<1000x1000xui8>, f32) -> tensor<1000x1000xf32>
  %2 = dtype.exp %x : (f32) -> f32
  return %0, %1, %2 : !dtype.scalar<f16>, tensor<1000x1000xf32>, f32
}

// The sum is f16 in one lattice and f64 in another.
// CHECK-LABEL: @lattice_has_a_say
// CHECK: dtype.add
// CHECK: dtype.neg
func.func @lattice_has_a_say() -> (f64, !dtype.unknown) {
  %n = dtype.constant 2049 : i32
  %x = dtype.constant 0.0 : f16
  %0 = dtype.add %n, %x : (i32, f16) -> f64
  %1 = dtype.neg %x : (f16) -> !dtype.unknown
  return %0, %1 : f64, !dtype.unknown
}
