// Every place where a type lives, by plain substitution.
// RUN: dtype-opt %s --allow-unregistered-dialect --split-input-file --verify-roundtrip \
// RUN:   --dtype-change-type="from=f64,i64 to=f32,i32 keep=none" \
// RUN:   | FileCheck %s --implicit-check-not=f64

// CHECK: memref.global "private" constant @table : memref<2xf32> = dense<[1.500000e+00, 2.500000e+00]> {alignment = 64 : i64}
memref.global "private" constant @table : memref<2xf64> = dense<[1.5, 2.5]> {alignment = 64 : i64}
// CHECK: memref.global @scratch : memref<2xi32> = uninitialized
memref.global @scratch : memref<2xi64> = uninitialized

// CHECK-LABEL: @containers(
// CHECK-SAME: memref<*xf32>, {{.*}}: memref<?xf32, strided<[2], offset: ?>, 1>, {{.*}}: vector<[4]xf32>
// CHECK-SAME: tensor<*xcomplex<f32>>, {{.*}}: tuple<f32, tuple<i32, i8>>, {{.*}}: memref<2xvector<3xi32>>
func.func @containers(%a: memref<*xf64>, %b: memref<?xf64, strided<[2], offset: ?>, 1>,
    %c: vector<[4]xf64>, %d: tensor<*xcomplex<f64>>, %e: tuple<f64, tuple<i64, i8>>,
    %f: memref<2xvector<3xi64>>) {
  // CHECK: memref.get_global @table : memref<2xf32>
  %t = memref.get_global @table : memref<2xf64>
  return
}

// CHECK-LABEL: @recursive(%arg0: f32, %arg1: i32) -> f32
func.func @recursive(%x: f64, %n: i64) -> f64 {
  // CHECK: cf.switch %arg1 : i32
  cf.switch %n : i64, [default: ^again, 7: ^done(%x : f64)]
^again:
  // CHECK: constant @recursive : (f32, i32) -> f32
  %f = func.constant @recursive : (f64, i64) -> f64
  %y = func.call_indirect %f(%x, %n) : (f64, i64) -> f64
  %z = func.call @recursive(%y, %n) : (f64, i64) -> f64
  cf.br ^done(%z : f64)
^done(%r: f64):
  return %r : f64
}

// -----

// The region of a named op follows its operands, and its strides are no data.
// CHECK-LABEL: @named
// CHECK: linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
// CHECK-SAME: -> tensor<1x2x1xf32>
// CHECK: linalg.transpose {{.*}} tensor<2x1x1xf32>) permutation = [1, 0, 2]
func.func @named(%x: tensor<1x4x1xf32>, %w: tensor<2x1x1xi64>, %o: tensor<1x2x1xf64>) -> tensor<2x1x1xf64> {
  %r = linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
      ins(%x, %w : tensor<1x4x1xf32>, tensor<2x1x1xi64>) outs(%o : tensor<1x2x1xf64>) -> tensor<1x2x1xf64>
  %e = bufferization.alloc_tensor() : tensor<2x1x1xf64>
  %t = linalg.transpose ins(%r : tensor<1x2x1xf64>) outs(%e : tensor<2x1x1xf64>) permutation = [1, 0, 2]
  return %t : tensor<2x1x1xf64>
}

// -----

// CHECK: ml_program.global private mutable @state(dense<1.000000e+00> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private mutable @state(dense<1.0> : tensor<2xf64>) : tensor<2xf64>

// CHECK-LABEL: @others
func.func @others(%x: f64) -> !async.value<tensor<2xf64>> {
  // CHECK: async.execute -> !async.value<tensor<2xf32>>
  %token, %v = async.execute -> !async.value<tensor<2xf64>> {
    %s = ml_program.global_load @state : tensor<2xf64>
    // CHECK: tosa.clamp {{.*}} {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32}
    %c = tosa.clamp %s {min_val = 0.0 : f64, max_val = 6.0 : f64} : (tensor<2xf64>) -> tensor<2xf64>
    async.yield %c : tensor<2xf64>
  }
  return %v : !async.value<tensor<2xf64>>
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // CHECK: gpu.func @kernel(%arg0: memref<?xf32>, %arg1: f32) workgroup(%arg2 : memref<8xf32, 3>)
    gpu.func @kernel(%m: memref<?xf64>, %x: f64) workgroup(%w: memref<8xf64, 3>) kernel {
      %i = gpu.thread_id x
      memref.store %x, %m[%i] : memref<?xf64>
      gpu.return
    }
  }
  func.func @launch(%m: memref<?xf64>, %x: f64, %n: index) {
    // CHECK: args(%arg0 : memref<?xf32>, %arg1 : f32)
    gpu.launch_func @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%m : memref<?xf64>, %x : f64)
    return
  }
}

// -----

// CHECK-LABEL: llvm.func @by_value(%arg0: f32, %arg1: vector<2xi32>) {
// CHECK: llvm.mlir.constant(5.000000e-01 : f32) : f32
llvm.func @by_value(%x: f64, %v: vector<2xi64>) {
  %half = llvm.mlir.constant(0.5 : f64) : f64
  %y = llvm.fmul %x, %half : f64
  llvm.call @by_value(%y, %v) : (f64, vector<2xi64>) -> ()
  llvm.return
}

// -----

// CHECK-LABEL: @ours(%arg0: !dtype.ptr<4xf32, global>, %arg1: !dtype.matrix<2x2xf32>, %arg2: !dtype.scalar<u64>)
// CHECK: dtype.constant {{.*}} : !dtype.scalar<i32>
func.func @ours(%p: !dtype.ptr<4xf64, global>, %m: !dtype.matrix<2x2xf64>, %u: !dtype.scalar<u64>) {
  %c = dtype.constant 3 : !dtype.scalar<i64>
  %v = dtype.load %p : (!dtype.ptr<4xf64, global>) -> !dtype.vector<4xf64>
  %s = dtype.add %v, %c : (!dtype.vector<4xf64>, !dtype.scalar<i64>) -> !dtype.unknown
  return
}

// -----

// In an unregistered op, floats, types and the value change; other integers do not.
// CHECK: "x.constant"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> !x.array<[2, 3], 4xi32, "i64", xi64>
%0 = "x.constant"() <{value = dense<[1, 2]> : tensor<2xi64>}> : () -> !x.array<[2, 3], 4xi64, "i64", xi64>
// CHECK: "x.scale"(%0) <{axes = dense<[0, 1]> : tensor<2xi64>, axis = 1 : i64, by = 2.000000e+00 : f32}>
// CHECK-NEXT: ^bb0(%arg0: f32):
// CHECK: {types = [{in = tensor<?xf32>}]}
"x.scale"(%0) <{axes = dense<[0, 1]> : tensor<2xi64>, axis = 1 : i64, by = 2.0 : f64}> ({
^bb0(%x: f64):
  "x.yield"(%x) : (f64) -> ()
}) {types = [{in = tensor<?xf64>}]} : (!x.array<[2, 3], 4xi64, "i64", xi64>) -> ()
