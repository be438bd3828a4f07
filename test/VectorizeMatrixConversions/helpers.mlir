// RUN: dtype-opt %s --dtype-vectorize-matrix-conversions -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,AUTO < %t
// RUN: dtype-opt %s --dtype-vectorize-matrix-conversions=helpers=always \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ALWAYS
// RUN: dtype-opt %s --dtype-vectorize-matrix-conversions=helpers=never \
// RUN:   | FileCheck %s --check-prefix=NEVER --implicit-check-not="call @convert"

// A module without such casts is left alone.
// RUN: dtype-opt %t --dtype-vectorize-matrix-conversions=helpers=always | diff - %t

// RUN: not dtype-opt %s --dtype-vectorize-matrix-conversions=helpers=yes 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// OPTION: unknown value 'yes' for option 'helpers'; the choices are: auto, always, never

// RUN: not dtype-opt %s 2>&1 \
// RUN:   --pass-pipeline="builtin.module(func.func(dtype-vectorize-matrix-conversions{helpers=always}))" \
// RUN:   | FileCheck %s --check-prefix=NESTED
// NESTED: helpers=always must run on a module, where it can add functions

!wide = !dtype.matrix<2x3xf32>
!half = !dtype.matrix<2x3xf16>

// The helpers come first, the newest on top.
// CHECK: func.func private @convert_mat2x3_f64_f32(%arg0: vector<2x3xf64>) -> vector<2x3xf32>
// CHECK: arith.truncf %{{.*}} downward : vector<3xf64> to vector<3xf32>
// CHECK: func.func private @convert_mat2x3_f32_f16_saturate(
// CHECK: dtype.cast saturate
// CHECK: func.func private @[[HELPER:convert_mat2x3_f32_f16_[0-9]+]](%arg0: !dtype.matrix<2x3xf32>)
// CHECK-NEXT: %[[A:.*]] = dtype.extract %arg0[0]
// CHECK-NEXT: %[[X:.*]] = dtype.cast %[[A]] : !dtype.vector<3xf32> to !dtype.vector<3xf16>
// CHECK-NEXT: %[[B:.*]] = dtype.extract %arg0[1]
// CHECK-NEXT: %[[Y:.*]] = dtype.cast %[[B]]
// CHECK-NEXT: dtype.construct %[[X]], %[[Y]] : {{.*}} -> !dtype.matrix<2x3xf16>
// CHECK-NOT: func.func private @convert_mat2x3_f32_f16_
// CHECK: func.func private @convert_mat2x3_f32_f16()
func.func private @convert_mat2x3_f32_f16()
func.func private @produce() -> !wide

// CHECK: @from_a_call
// CHECK-NEXT: %[[M:.*]] = call @produce()
// CHECK-NEXT: call @[[HELPER]](%[[M]])
// CHECK-NEXT: call @[[HELPER]](%[[M]])
// CHECK-NEXT: call @convert_mat2x3_f32_f16_saturate(%[[M]])
// AUTO-NEXT: dtype.extract
// ALWAYS-NEXT: call @convert_mat2x3_f16_bf16
// NEVER-LABEL: @from_a_call
// NEVER-NEXT: %[[M:.*]] = call @produce()
// NEVER-NEXT: dtype.extract %[[M]][0]
// NEVER-NOT: call
func.func @from_a_call() {
  %m = call @produce() : () -> !wide
  %0 = dtype.cast %m : !wide to !half
  %1 = dtype.cast %m : !wide to !half
  %2 = dtype.cast saturate %m : !wide to !half
  %3 = dtype.cast %0 : !half to !dtype.matrix<2x3xbf16>
  return
}

// CHECK: @from_an_argument
// AUTO-NEXT: dtype.extract %arg0[0]
// ALWAYS-NEXT: call @[[HELPER]](%arg0)
// CHECK: dtype.cast %arg0 : !dtype.matrix<2x3xf32> to vector<2x3xf32>
func.func @from_an_argument(%m: !wide) {
  %0 = dtype.cast %m : !wide to !half
  %1 = dtype.cast %m : !wide to vector<2x3xf32>
  return
}

// CHECK: @builtin
// CHECK-NEXT: memref.load
// CHECK-NEXT: call @convert_mat2x3_f64_f32
// AUTO: vector.extract %arg1[0]
// AUTO-NEXT: arith.extf %{{.*}} : vector<2xf16> to vector<2xf128>
// AUTO-NEXT: vector.insert
// ALWAYS-NEXT: call @convert_mat1x2_f16_f128
// CHECK-NEXT: arith.extf %arg2 : vector<2x2x2xf16>
func.func @builtin(%buffer: memref<vector<2x3xf64>>, %v: vector<1x2xf16>, %cube: vector<2x2x2xf16>) {
  %m = memref.load %buffer[] : memref<vector<2x3xf64>>
  %0 = arith.truncf %m downward : vector<2x3xf64> to vector<2x3xf32>
  %1 = arith.extf %v : vector<1x2xf16> to vector<1x2xf128>
  %2 = arith.extf %cube : vector<2x2x2xf16> to vector<2x2x2xf32>
  return
}
