// RUN: dtype-opt %s --verify-diagnostics --dtype-change-type="from=f64,i64 to=f16,i8" | FileCheck %s
// RUN: dtype-opt %s --dtype-change-type="from=f64,i64 to=f16,i8 constants=round" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ROUND
// RUN: not dtype-opt %s --dtype-change-type="from=f64,i64 to=f16,i8 constants=error" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ERROR

// CHECK-LABEL: @forms
func.func @forms() {
  // Just above a tie, which going by way of f32 would miss: 1 + 2^-11 + 2^-40.
  // CHECK-NEXT: 1.000980e+00 : f16
  %once = arith.constant 0x3FF0020000001000 : f64
  // CHECK-NEXT: dense<-0.000000e+00> : tensor<1000000000x4xf16>
  %splat = arith.constant dense<-0.0> : tensor<1000000000x4xf64>
  // A table's tiny values simply round.
  // CHECK-NEXT: dense<[0.000000e+00, 0xFC00, 0x7E00, 1.000980e+00]> : vector<4xf16>
  %table = arith.constant dense<[1.0e-30, 0xFFF0000000000000, 0x7FF0000000000001, 0x3FF0020000001000]> : vector<4xf64>
  // CHECK-NEXT: dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf16>
  %hex = arith.constant dense<"0x000000000000F03F0000000000000040"> : tensor<2xf64>
  // CHECK-NEXT: sparse<{{\[}}[0, 1], [2, 2]], [5, -6]> : tensor<3x3xi8>
  %sparse = arith.constant sparse<[[0, 1], [2, 2]], [5, -6]> : tensor<3x3xi64>
  // CHECK-NEXT: dense<(1.000000e+00,2.000000e+00)> : tensor<3xcomplex<f16>>
  %pairs = arith.constant dense<(1.0, 2.0)> : tensor<3xcomplex<f64>>
  // CHECK-NEXT: dense<[(1.000000e+00,2.000000e+00), (3.000000e+00,4.000000e+00)]>
  %list = arith.constant dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f64>>
  // CHECK-NEXT: complex.constant [5.000000e-01 : f16, -1.000000e+00 : f16] : complex<f16>
  %complex = complex.constant [0.5, -1.0] : complex<f64>
  // CHECK-NEXT: dense<> : tensor<0xf16>
  %empty = arith.constant dense<> : tensor<0xf64>
  // CHECK-NEXT: dense_resource<__elided__> : tensor<9xf16>
  %elided = arith.constant dense_resource<__elided__> : tensor<9xf64>
  // One blob, read as two types.
  // CHECK-NEXT: dense_resource<blob_f16> : tensor<2xf16>
  // CHECK-NEXT: dense_resource<blob> : tensor<4xf32>
  %blob = arith.constant dense_resource<blob> : tensor<2xf64>
  %same = arith.constant dense_resource<blob> : tensor<4xf32>
  return
}

// CHECK-LABEL: @misfits
// ROUND: constant 1e+300 does not fit f16 and is rounded to inf
// ROUND-LABEL: func.func @misfits
func.func @misfits() {
  // ERROR: constants.mlir:[[@LINE+4]]:{{.*}} error: 'arith.constant' op constant 1e+300 does not fit f16
  // CHECK-NEXT: 6.550400e+04
  // ROUND-NEXT: 0x7C00
  // expected-warning @+1 {{constant 1e+300 does not fit f16 and is clamped to 65504}}
  %huge = arith.constant 1.0e300 : f64
  // CHECK-NEXT: dense<-5.960460e-08>
  // ROUND-NEXT: dense<-0.000000e+00>
  // expected-warning @+1 {{constant -1e-12 does not fit f16 and is clamped to -5.96046448e-08}}
  %tiny = arith.constant dense<-1.0e-12> : tensor<4xf64>
  // CHECK-NEXT: dense<[-6.550400e+04, 0x7C00, 1.000000e+00]>
  // ROUND-NEXT: dense<[0xFC00, 0x7C00, 1.000000e+00]>
  // expected-warning @+1 {{constant data does not fit f16 and is clamped}}
  %table = arith.constant dense<[-1.0e9, 0x7FF0000000000000, 1.0]> : tensor<3xf64>
  // CHECK-NEXT: constant 127 : i8
  // ROUND-NEXT: constant 44 : i8
  // expected-warning @+1 {{constant 300 does not fit i8 and is clamped to 127}}
  %integer = arith.constant 300 : i64
  return
}

// CHECK: blob_f16: "0x02000000003C0040"
{-# dialect_resources: { builtin: { blob: "0x08000000000000000000F03F0000000000000040" } } #-}
