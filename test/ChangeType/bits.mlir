// What keeps its bits, and that nothing else is kept with it.
// RUN: dtype-opt %s --split-input-file --verify-roundtrip \
// RUN:   --dtype-change-type="from=f32 to=bf16 keep=none" | FileCheck %s

// CHECK: func.func private @print(memref<*xf32>)
func.func private @print(memref<*xf32>)
func.func private @print_tensor(tensor<*xf32>)
func.func private @clock() -> f32

// CHECK-LABEL: @printed(%arg0: memref<4xbf16>, %arg1: tensor<4xbf16>)
func.func @printed(%m: memref<4xf32>, %t: tensor<4xf32>) {
  // CHECK: arith.extf %arg1 : tensor<4xbf16> to tensor<4xf32>
  // CHECK: %[[NOW:.*]] = call @clock() : () -> f32
  // CHECK: arith.truncf %[[NOW]] : f32 to bf16
  %now = call @clock() : () -> f32
  // CHECK: linalg.fill {{.*}} memref<4xbf16>
  linalg.fill ins(%now : f32) outs(%m : memref<4xf32>)
  // CHECK: %[[COPY:.*]] = memref.alloc() {{.*}} : memref<4xf32>
  // CHECK: %[[ANY:.*]] = memref.cast %[[COPY]]
  // CHECK: call @print(%[[ANY]])
  // CHECK: memref.dealloc %[[COPY]]
  %any = memref.cast %m : memref<4xf32> to memref<*xf32>
  call @print(%any) : (memref<*xf32>) -> ()
  %u = tensor.cast %t : tensor<4xf32> to tensor<*xf32>
  call @print_tensor(%u) : (tensor<*xf32>) -> ()
  return
}

// A helper that takes any rank keeps its type, and its callers convert.
// CHECK-LABEL: @show(%arg0: memref<*xf32>)
// CHECK-LABEL: @shown(%arg0: memref<4xbf16>)
func.func private @show(%m: memref<*xf32>) {
  call @print(%m) : (memref<*xf32>) -> ()
  return
}
func.func @shown(%m: memref<4xf32>) {
  %any = memref.cast %m : memref<4xf32> to memref<*xf32>
  call @show(%any) : (memref<*xf32>) -> ()
  return
}

// -----

func.func private @both(memref<4xf32>, memref<4xf32>)
func.func private @apply((f32) -> f32)

// Copies would not alias as the operands do.
// CHECK-LABEL: @aliased(%arg0: memref<4xf32>, %arg1: memref<4xbf16>)
func.func @aliased(%a: memref<4xf32>, %b: memref<4xf32>) {
  call @both(%a, %a) : (memref<4xf32>, memref<4xf32>) -> ()
  %f = func.constant @callback : (f32) -> f32
  call @apply(%f) : ((f32) -> f32) -> ()
  return
}

// CHECK-LABEL: @callback(%arg0: f32) -> f32
// CHECK: arith.addf {{.*}} : bf16
func.func private @callback(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}

// -----

// CHECK: memref.global @elsewhere : memref<f32>
memref.global @elsewhere : memref<f32>

// CHECK-LABEL: @memory(%arg0: memref<16xi8>, %arg1: memref<4xf32>, %arg2: !llvm.ptr, %arg3: index) -> (bf16, index)
func.func @memory(%bytes: memref<16xi8>, %m: memref<4xf32>, %p: !llvm.ptr, %i: index) -> (f32, index) {
  // CHECK: memref.view {{.*}} to memref<4xf32>
  %view = memref.view %bytes[%i][] : memref<16xi8> to memref<4xf32>
  %a = memref.load %view[%i] : memref<4xf32>
  %g = memref.get_global @elsewhere : memref<f32>
  %b = memref.load %g[] : memref<f32>
  // CHECK: llvm.load %arg2 : !llvm.ptr -> f32
  %c = llvm.load %p : !llvm.ptr -> f32
  // CHECK: math.fma {{.*}} : bf16
  %d = math.fma %a, %b, %c : f32
  // CHECK: llvm.call_intrinsic {{.*}} : (f32) -> f32
  %e = llvm.call_intrinsic "llvm.canonicalize.f32"(%d) : (f32) -> f32
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  return %e, %address : f32, index
}

// A constant that a bitcast reads is not rounded, though its other uses are.
// CHECK-LABEL: @constant_bits
// CHECK-DAG: arith.constant 1.000980e-01 : bf16
// CHECK-DAG: %[[EXACT:.*]] = arith.constant 1.000000e-01 : f32
// CHECK: arith.bitcast %[[EXACT]] : f32 to i32
func.func @constant_bits() -> (f32, i32) {
  %c = arith.constant 0.1 : f32
  %bits = arith.bitcast %c : f32 to i32
  return %c, %bits : f32, i32
}

// -----

// An op that rejects the new type is kept, and so is a type that cannot exist.
// CHECK-LABEL: @rejected(%arg0: bf16, %arg1: !dtype.image<4x4xf32>
// CHECK: %[[X:.*]] = arith.extf %arg0 : bf16 to f32
// CHECK: spirv.GL.Exp %[[X]] : f32
// CHECK: arith.addf {{.*}} : bf16
func.func @rejected(%x: f32, %image: !dtype.image<4x4xf32>, %i: index) -> (f32, vector<4xf32>) {
  %y = spirv.GL.Exp %x : f32
  %z = arith.addf %y, %y : f32
  %texel = dtype.image_read %image[%i, %i] : (!dtype.image<4x4xf32>, index, index) -> vector<4xf32>
  return %z, %texel : f32, vector<4xf32>
}

// -----

llvm.func @printf(!llvm.ptr, ...) -> i32

// CHECK-LABEL: @variadic(%arg0: !llvm.ptr, %arg1: bf16)
// CHECK: llvm.fpext %arg1 : bf16 to f32
// CHECK: llvm.call @printf{{.*}} : (!llvm.ptr, f32) -> i32
llvm.func @variadic(%format: !llvm.ptr, %x: f32) {
  %n = llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f32) -> i32
  llvm.return
}

// Its users reach their variable through a pointer.
// CHECK: omp.declare_reduction @sum : f32
omp.declare_reduction @sum : f32 init {
^bb0(%x: f32):
  omp.yield(%x : f32)
} combiner {
^bb0(%x: f32, %y: f32):
  omp.yield(%y : f32)
}

// No cast may stand in such a function, so all that the kept op touches is kept.
// CHECK: spirv.func @sealed(%arg0: f32, %arg1: bf16) -> f32
spirv.module Logical GLSL450 {
  spirv.func @sealed(%x: f32, %unused: f32) -> f32 "None" {
    %y = spirv.GL.Exp %x : f32
    spirv.ReturnValue %y : f32
  }
}

// -----

#ones = #sparse_tensor.encoding<{map = (i) -> (i : compressed), explicitVal = 1.0 : f32}>
func.func private @outside(tensor<8xf32, #ones>)

// An encoding changes with its tensor, so there can be no cast between the two.
// CHECK: explicitVal = 1.000000e+00 : bf16
// CHECK-LABEL: @encoded(%arg0: tensor<8xf32, #{{.*}}>, %arg1: tensor<8xbf16, #
func.func @encoded(%t: tensor<8xf32, #ones>, %u: tensor<8xf32, #ones>) {
  call @outside(%t) : (tensor<8xf32, #ones>) -> ()
  return
}

// -----

// CHECK-LABEL: @foreign_shape(%arg0: !emitc.array<2xf32>, %arg1: !emitc.array<2xbf16>)
func.func @foreign_shape(%a: !emitc.array<2xf32>, %b: !emitc.array<2xf32>) {
  emitc.call_opaque "f"(%a) : (!emitc.array<2xf32>) -> ()
  return
}

// CHECK-LABEL: @seams
// CHECK: unrealized_conversion_cast %{{.*}} : f32 to i32
// CHECK: unrealized_conversion_cast %arg0 : bf16 to f64
func.func @seams(%x: f32) -> (i32, f64) {
  %bits = builtin.unrealized_conversion_cast %x : f32 to i32
  %wider = builtin.unrealized_conversion_cast %x : f32 to f64
  return %bits, %wider : i32, f64
}
