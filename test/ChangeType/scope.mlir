// boundary, only, skip and dtype.keep.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 boundary=keep" | FileCheck %s --check-prefix=BOUNDARY
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 only=scale" | FileCheck %s --check-prefix=ONLY
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 skip=@scale" | FileCheck %s --check-prefix=SKIP
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 keep=none" | FileCheck %s --check-prefix=MARK
// RUN: dtype-opt %s --pass-pipeline="builtin.module(func.func(dtype-change-type{from=f64 to=f32}))" \
// RUN:   | FileCheck %s --check-prefix=NESTED

// ONLY: @unused : memref<f64>
// SKIP: @unused : memref<f32>
memref.global "private" @unused : memref<f64> = dense<1.0>

// BOUNDARY-LABEL: private @scale(%arg0: f32, %arg1: memref<f32>, %arg2: memref<f32>)
// ONLY-LABEL: private @scale(%arg0: f32, %arg1: memref<f32>, %arg2: memref<f32>)
// SKIP-LABEL: private @scale(%arg0: f64, %arg1: memref<f64>, %arg2: memref<f64>)
// SKIP-NOT: f32
// SKIP: return
// A pass on single functions cannot reach their callers, so it keeps the signatures.
// NESTED-LABEL: private @scale(%arg0: f64, %arg1: memref<f64>, %arg2: memref<f64>)
// NESTED: arith.mulf {{.*}} : f32
func.func private @scale(%a: f64, %in: memref<f64>, %out: memref<f64>) {
  %x = memref.load %in[] : memref<f64>
  %y = arith.mulf %a, %x : f64
  memref.store %y, %out[] : memref<f64>
  return
}

// Only the buffer that is written is copied back.
// BOUNDARY-LABEL: @entry(%arg0: f64, %arg1: memref<f64>, %arg2: memref<f64>) -> f64
// BOUNDARY: arith.addf {{.*}} : f32
// BOUNDARY: call @scale
// BOUNDARY-NOT: %arg1
// BOUNDARY: memref.store %{{.*}}, %arg2[]
// BOUNDARY-NOT: %arg1
// BOUNDARY: return
// ONLY-LABEL: @entry(%arg0: f64, %arg1: memref<f64>, %arg2: memref<f64>) -> f64
// ONLY: arith.addf {{.*}} : f64
// SKIP-LABEL: @entry(%arg0: f32, %arg1: memref<f32>, %arg2: memref<f32>) -> f32
// SKIP: arith.addf {{.*}} : f32
func.func @entry(%a: f64, %in: memref<f64>, %out: memref<f64>) -> f64 {
  %b = arith.addf %a, %a : f64
  call @scale(%b, %in, %out) : (f64, memref<f64>, memref<f64>) -> ()
  return %b : f64
}

// A buffer that outlives the call cannot be a copy.
// BOUNDARY-LABEL: @escapes(%arg0: memref<f64>) -> memref<f64>
// BOUNDARY-NEXT: return %arg0
func.func @escapes(%m: memref<f64>) -> memref<f64> {
  return %m : memref<f64>
}

// MARK-LABEL: @marks(%arg0: f64 {dtype.keep}, %arg1: f32) -> f32
// MARK: arith.addf {{.*}} : f32
// MARK: arith.mulf {{.*}} {dtype.keep} : f64
// MARK: arith.subf {{.*}} : f32
func.func @marks(%a: f64 {dtype.keep}, %b: f64) -> f64 {
  %0 = arith.addf %a, %b : f64
  %1 = arith.mulf %0, %b {dtype.keep} : f64
  %2 = arith.subf %1, %b : f64
  return %2 : f64
}

// MARK-LABEL: @whole(%arg0: f64) -> f64
// MARK-NEXT: arith.negf %arg0 : f64
func.func @whole(%a: f64) -> f64 attributes {dtype.keep} {
  %0 = arith.negf %a : f64
  return %0 : f64
}

// The casts go where the tensor has a rank.
// BOUNDARY-LABEL: @unranked(%arg0: tensor<*xf64>) -> tensor<*xf64>
// BOUNDARY: arith.truncf {{.*}} : tensor<4xf64> to tensor<4xf32>
// BOUNDARY: arith.extf {{.*}} : tensor<4xf32> to tensor<4xf64>
func.func @unranked(%any: tensor<*xf64>) -> tensor<*xf64> {
  %t = tensor.cast %any : tensor<*xf64> to tensor<4xf64>
  %n = arith.negf %t : tensor<4xf64>
  %r = tensor.cast %n : tensor<4xf64> to tensor<*xf64>
  return %r : tensor<*xf64>
}

// A kernel is no boundary: each of its threads would copy the whole buffer.
// BOUNDARY: gpu.func @kernel(%arg0: memref<4xf32>)
gpu.module @device {
  gpu.func @kernel(%m: memref<4xf64>) kernel {
    gpu.return
  }
}

// MARK: ml_program.global private @weights({{.*}}) : tensor<2xf64>
ml_program.global private @weights(#ml_program.extern<tensor<2xf64>>) : tensor<2xf64>
