// RUN: dtype-opt %s --dtype-lower-to-llvm | FileCheck %s
// RUN: dtype-opt %s --dtype-lower-to-llvm -o %t
// RUN: dtype-opt %t --dtype-lower-to-llvm | diff %t -

// Small floats are integers in signatures too; f16 stays.
// CHECK-LABEL: llvm.func @carried(%arg0: i16, %arg1: vector<4xi8>, %arg2: f16) -> i16
func.func @carried(%a: bf16, %b: vector<4xf8E4M3FN>, %c: f16) -> bf16 {
  call @helper() : () -> ()
  return %a : bf16
}

// CHECK-LABEL: llvm.func internal @helper
func.func private @helper() {
  return
}

// A chain of elementwise ops is one loop, and needs only its result.
// CHECK-LABEL: llvm.func @fused
// CHECK: llvm.call @aligned_alloc
// CHECK-NOT: llvm.call
// CHECK: llvm.fadd
// CHECK-NEXT: llvm.fmul
// CHECK-NOT: llvm.call
// CHECK: llvm.return
func.func @fused(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %sum = arith.addf %a, %b : tensor<?xf32>
  %product = arith.mulf %sum, %a : tensor<?xf32>
  return %product : tensor<?xf32>
}

// A matmul reads each input many times, so what makes one is not fused into it.
// Its innermost loop runs along the 7 columns of the result.
// CHECK-LABEL: llvm.func @not_fused
// CHECK-DAG: %[[K:.*]] = llvm.mlir.constant(5 : index)
// CHECK-DAG: %[[J:.*]] = llvm.mlir.constant(7 : index)
// CHECK: llvm.intr.exp
// CHECK: llvm.icmp "slt" %{{.*}}, %[[K]]
// CHECK: llvm.icmp "slt" %{{.*}}, %[[J]]
// CHECK-NOT: llvm.icmp
// CHECK: llvm.fmul
func.func @not_fused(%a: tensor<3x5xf32>, %b: tensor<5x7xf32>, %c: tensor<3x7xf32>)
    -> tensor<3x7xf32> {
  %exp = math.exp %b : tensor<5x7xf32>
  %r = linalg.matmul ins(%a, %exp : tensor<3x5xf32>, tensor<5x7xf32>)
                     outs(%c : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %r : tensor<3x7xf32>
}

// One loop takes the whole chunks, and one the rest.
// CHECK-LABEL: llvm.func @interleaved
// CHECK-COUNT-2: loop_annotation
func.func @interleaved(%a: memref<1000xbf16>) {
  affine.for %i = 0 to 1000 {
    %x = affine.load %a[%i] : memref<1000xbf16>
    %square = arith.mulf %x, %x : bf16
    %sum = arith.addf %square, %x : bf16
    affine.store %sum, %a[%i] : memref<1000xbf16>
  }
  return
}

// The terms of a sum in order are converted apart from that sum. A sum that may
// be reordered is left for LLVM to vectorise.
// CHECK-LABEL: llvm.func @sums
// CHECK: llvm.arithmetic.fence
// CHECK-NOT: llvm.arithmetic.fence
func.func @sums(%a: memref<1000xf16>, %start: f32) -> f32 {
  %first = affine.for %i = 0 to 1000 iter_args(%sum = %start) -> f32 {
    %x = affine.load %a[%i] : memref<1000xf16>
    %wide = arith.extf %x : f16 to f32
    %next = arith.addf %sum, %wide : f32
    affine.yield %next : f32
  }
  %second = affine.for %i = 0 to 1000 iter_args(%sum = %first) -> f32 {
    %x = affine.load %a[%i] : memref<1000xf16>
    %wide = arith.extf %x : f16 to f32
    %next = arith.addf %sum, %wide fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  return %second : f32
}
