// Casts whose sides become equal, swapped, or equally wide.
// RUN: dtype-opt %s --dtype-change-type="from=f64,i64 to=f32,i32" | FileCheck %s --check-prefix=EQUAL
// RUN: dtype-opt %s --dtype-change-type="from=f64,i64 to=f16,i16" | FileCheck %s --check-prefix=SWAP
// RUN: dtype-opt %s --dtype-change-type="from=f64,f32 to=f32,f64" | FileCheck %s --check-prefix=BOTH
// RUN: dtype-opt %s --dtype-change-type="from=i32 to=i64" | FileCheck %s --check-prefix=WIDEN
// RUN: dtype-opt %s --dtype-change-type="from=i1 to=i8" | FileCheck %s --check-prefix=BOOL

// EQUAL-LABEL: @resize
// EQUAL-NEXT: return %arg0, %arg1, %arg2, %arg3
// SWAP-LABEL: @resize
// SWAP-NEXT: arith.truncf %arg0 : f32 to f16
// SWAP-NEXT: arith.extf %arg1 : vector<2xf16> to vector<2xf32>
// SWAP-NEXT: arith.trunci %arg2 : i32 to i16
// SWAP-NEXT: arith.extsi %arg3 : i16 to i32
// BOTH-LABEL: @resize
// BOTH-NEXT: arith.truncf %arg0 : f64 to f32
// BOTH-NEXT: arith.extf %arg1 : vector<2xf32> to vector<2xf64>
// An unsigned op must not read the copies of the sign that widening adds.
// WIDEN-LABEL: @resize
// WIDEN: %[[LOW:.*]] = arith.trunci %arg2 : i64 to i32
// WIDEN: arith.extui %[[LOW]] : i32 to i64
func.func @resize(%a: f32, %b: vector<2xf64>, %c: i32, %d: i64) -> (f64, vector<2xf32>, i64, i32) {
  %0 = arith.extf %a : f32 to f64
  %1 = arith.truncf %b : vector<2xf64> to vector<2xf32>
  %2 = arith.extui %c : i32 to i64
  %3 = arith.trunci %d : i64 to i32
  return %0, %1, %2, %3 : f64, vector<2xf32>, i64, i32
}

// SWAP-LABEL: @same_width
// SWAP-NEXT: %[[A:.*]] = arith.extf %arg0 : bf16 to f32
// SWAP-NEXT: arith.truncf %[[A]] : f32 to f16
// SWAP-NEXT: %[[B:.*]] = arith.extf %arg1 : f16 to f32
// SWAP-NEXT: arith.truncf %[[B]] upward : f32 to bf16
func.func @same_width(%a: bf16, %b: f64) -> (f64, bf16) {
  %0 = arith.extf %a : bf16 to f64
  %1 = arith.truncf %b upward : f64 to bf16
  return %0, %1 : f64, bf16
}

// EQUAL-LABEL: @in_llvm
// EQUAL-NEXT: llvm.return %arg0
// SWAP-LABEL: @in_llvm
// SWAP-NEXT: llvm.fptrunc %arg0 : f32 to f16
llvm.func @in_llvm(%a: f32) -> f64 {
  %0 = llvm.fpext %a : f32 to f64
  llvm.return %0 : f64
}

// A named op cannot cast bf16 to f16, so it goes on accumulating in its old type.
// SWAP-LABEL: @mixed
// SWAP: linalg.dot ins({{.*}} : tensor<4xbf16>, tensor<4xbf16>) outs({{.*}} : tensor<f64>)
func.func @mixed(%a: tensor<4xbf16>, %c: tensor<f64>) -> tensor<f64> {
  %0 = linalg.dot ins(%a, %a : tensor<4xbf16>, tensor<4xbf16>) outs(%c : tensor<f64>) -> tensor<f64>
  return %0 : tensor<f64>
}

// BOOL-LABEL: @flags(%arg0: f32, %arg1: memref<i8>) -> tensor<3xi8>
// BOOL: arith.extui %{{.*}} : i1 to i8
// BOOL: dense<[1, 0, 1]> : tensor<3xi8>
func.func @flags(%x: f32, %out: memref<i1>) -> tensor<3xi1> {
  %nan = arith.cmpf uno, %x, %x : f32
  memref.store %nan, %out[] : memref<i1>
  %table = arith.constant dense<[true, false, true]> : tensor<3xi1>
  return %table : tensor<3xi1>
}

// WIDEN-LABEL: @unsigned
// WIDEN: arith.fptoui %arg0 : f16 to i32
// WIDEN: linalg.matmul {{.*}}cast_unsigned{{.*}} ins({{.*}} : tensor<1x1xi32>, tensor<1x1xi32>)
func.func @unsigned(%x: f16, %a: tensor<1x1xi32>, %c: tensor<1x1xi64>) -> (i32, tensor<1x1xi64>) {
  %n = arith.fptoui %x : f16 to i32
  %p = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %a : tensor<1x1xi32>, tensor<1x1xi32>)
      outs(%c : tensor<1x1xi64>) -> tensor<1x1xi64>
  return %n, %p : i32, tensor<1x1xi64>
}
