// The shape of the lowered code. Its values are checked by the tests beside this.

// RUN: dtype-opt %s --dtype-lower-to-std --canonicalize --mlir-print-local-scope | FileCheck %s

// RUN: not dtype-opt %s --pass-pipeline="builtin.module(func.func(dtype-lower-to-std))" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED
// NESTED: cannot lower a signature apart from its callers; run the pass on the module

// CHECK-LABEL: @flags
// CHECK-NEXT: arith.extf %arg0 : f16 to f32
// CHECK-NEXT: arith.mulf %{{.*}}, %arg1 fastmath<contract> : f32
func.func @flags(%x: !dtype.scalar<f16>, %y: f32) -> f32 {
  %0 = dtype.mul %x, %y fastmath<contract> : (!dtype.scalar<f16>, f32) -> f32
  return %0 : f32
}

// CHECK-LABEL: @two_roundings_stay_two
// CHECK-NEXT: arith.sitofp %arg0 : i64 to f32
// CHECK-NEXT: arith.truncf
func.func @two_roundings_stay_two(%n: i64) -> bf16 {
  %0 = dtype.cast %n : i64 to f32
  %1 = dtype.cast %0 : f32 to bf16
  return %1 : bf16
}

// CHECK-LABEL: @static_broadcast
// CHECK: tensor.empty(%{{.*}}) : tensor<?x3xf32>
// CHECK-NEXT: affine_map<(d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (d1)>
// CHECK-SAME: ins(%arg0, %arg1 :
func.func @static_broadcast(%a: tensor<?x1xf32>, %b: tensor<3xf32>) -> tensor<?x3xf32> {
  %0 = dtype.add %a, %b : (tensor<?x1xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @dynamic_broadcast
// CHECK: cf.assert
// CHECK: tensor.empty() : tensor<3xf32>
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg1 : tensor<3xf32>)
// CHECK: tensor.extract %arg0
func.func @dynamic_broadcast(%a: tensor<?xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = dtype.add %a, %b : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

func.func private @use(!dtype.ptr<f32, local, 4>, !dtype.ptr<f32, local, 1000000>)

// CHECK-LABEL: @local_buffers
// CHECK: memref.alloca() : memref<4xf32>
// CHECK-NEXT: scf.for
// CHECK: %[[LARGE:.*]] = memref.alloc() : memref<1000000xf32>
// CHECK: call @use
// CHECK-NEXT: memref.dealloc %[[LARGE]]
func.func @local_buffers(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %small = dtype.alloc : () -> !dtype.ptr<f32, local, 4>
    %large = dtype.alloc : () -> !dtype.ptr<f32, local, 1000000>
    func.call @use(%small, %large) : (!dtype.ptr<f32, local, 4>, !dtype.ptr<f32, local, 1000000>) -> ()
  }
  return
}

!image = !dtype.image<2x2xf32>

// CHECK-LABEL: @images
// CHECK: %[[TEMPORARY:.*]] = memref.alloc()
// CHECK: %[[RESULT:.*]] = memref.alloc()
// CHECK: memref.dealloc %[[TEMPORARY]]
// CHECK-NEXT: return %[[RESULT]]
func.func @images(%a: !image) -> !image {
  %0 = dtype.neg %a : (!image) -> !image
  %1 = dtype.add %0, %a : (!image, !image) -> !image
  return %1 : !image
}
