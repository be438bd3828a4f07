// RUN: dtype-opt %s --dtype-expand-floats | dtype-opt | FileCheck %s \
// RUN:   --implicit-check-not='{{(scf|cf)\.|call|to_nearest|arith.truncf|arith.extf}}'

// CHECK-LABEL: @vector
// CHECK: arith.trunci {{.*}} to vector<2x[4]xi8>
// CHECK-NEXT: arith.bitcast {{.*}} to vector<2x[4]xf8E4M3FN>
func.func @vector(%x: vector<2x[4]xf32>) -> vector<2x[4]xf8E4M3FN> {
  %y = arith.truncf %x to_nearest_even : vector<2x[4]xf32> to vector<2x[4]xf8E4M3FN>
  return %y : vector<2x[4]xf8E4M3FN>
}

// CHECK-LABEL: @tensor
// CHECK: linalg.generic
// CHECK: arith.shli {{.*}} : i32
func.func @tensor(%x: tensor<?xbf16>) -> tensor<?xf32> {
  %y = arith.extf %x : tensor<?xbf16> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// The body of a named op would be lost in print; one that only moves stays.
// CHECK-LABEL: @named
// CHECK: linalg.copy
// CHECK: linalg.generic
// CHECK: arith.addf {{.*}} : f32
func.func @named(%x: memref<4xbf16>, %y: memref<4xbf16>) {
  linalg.copy ins(%x : memref<4xbf16>) outs(%y : memref<4xbf16>)
  linalg.add ins(%x, %y : memref<4xbf16>, memref<4xbf16>) outs(%y : memref<4xbf16>)
  return
}

// CHECK-LABEL: @contracted
// CHECK: %[[PRODUCT:.*]] = arith.mulf {{.*}} fastmath<contract> : f32
// CHECK-NOT: arith.trunci
// CHECK: arith.addf %[[PRODUCT]], {{.*}} fastmath<contract> : f32
// CHECK: arith.trunci
func.func @contracted(%x: bf16, %y: bf16) -> bf16 {
  %product = arith.mulf %x, %y fastmath<contract> : bf16
  %sum = arith.addf %product, %y fastmath<contract> : bf16
  return %sum : bf16
}

// Both ops must agree.
// CHECK-LABEL: @half_contracted
// CHECK: arith.mulf
// CHECK: arith.trunci
// CHECK: arith.divf
func.func @half_contracted(%x: bf16, %y: bf16) -> bf16 {
  %product = arith.mulf %x, %y fastmath<contract> : bf16
  %quotient = arith.divf %product, %y : bf16
  return %quotient : bf16
}

// LLVM converts f16 by itself.
// CHECK-LABEL: @half
// CHECK-NEXT: arith.extf %arg0 : f16 to f32
// CHECK-NEXT: math.exp {{.*}} : f32
// CHECK-NEXT: arith.truncf {{.*}} : f32 to f16
func.func @half(%x: f16) -> f16 {
  %y = math.exp %x : f16
  return %y : f16
}

// CHECK-LABEL: @dialect
// CHECK-NOT: dtype.cast
// CHECK: arith.bitcast {{.*}} to vector<4xf8E5M2>
func.func @dialect(%x: !dtype.vector<4xf32>) -> !dtype.vector<4xf8E5M2> {
  %y = dtype.cast saturate %x : !dtype.vector<4xf32> to !dtype.vector<4xf8E5M2>
  return %y : !dtype.vector<4xf8E5M2>
}
