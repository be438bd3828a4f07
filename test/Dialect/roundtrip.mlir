// Every type and op survives text, generic text and bytecode.

// RUN: dtype-opt %s | dtype-opt | FileCheck %s
// RUN: dtype-opt %s --mlir-print-op-generic | dtype-opt | FileCheck %s
// RUN: dtype-opt %s --emit-bytecode | dtype-opt | FileCheck %s

// CHECK: @kinds(!dtype.scalar<bool>, !dtype.scalar<i8>, !dtype.scalar<u8>, !dtype.scalar<i16>, !dtype.scalar<u16>, !dtype.scalar<i32>, !dtype.scalar<u32>, !dtype.scalar<i64>, !dtype.scalar<u64>, !dtype.scalar<f8E4M3FN>, !dtype.scalar<f8E5M2>, !dtype.scalar<f16>, !dtype.scalar<bf16>, !dtype.scalar<f32>, !dtype.scalar<f64>, !dtype.scalar<void>, !dtype.scalar<index>)
func.func private @kinds(
    !dtype.scalar<bool>, !dtype.scalar<i8>, !dtype.scalar<u8>,
    !dtype.scalar<i16>, !dtype.scalar<u16>, !dtype.scalar<i32>,
    !dtype.scalar<u32>, !dtype.scalar<i64>, !dtype.scalar<u64>,
    !dtype.scalar<f8E4M3FN>, !dtype.scalar<f8E5M2>, !dtype.scalar<f16>,
    !dtype.scalar<bf16>, !dtype.scalar<f32>, !dtype.scalar<f64>,
    !dtype.scalar<void>, !dtype.scalar<index>)

// CHECK: @largest(!dtype.vector<4096xbool>, !dtype.matrix<64x64xbf16>, !dtype.image<65536x65536xf16>) -> !dtype.unknown
func.func private @largest(!dtype.vector<4096xbool>, !dtype.matrix<64x64xbf16>,
                           !dtype.image<65536x65536xf16>) -> !dtype.unknown

// CHECK: @pointers(!dtype.ptr<f32, global>, !dtype.ptr<4xf32, local, 64>, !dtype.ptr<u8, register, 8, 4>, !dtype.ptr<f16, global, ?, 2>, !dtype.ptr<void, global>)
func.func private @pointers(
    !dtype.ptr<f32, global>, !dtype.ptr<4xf32, local, 64>,
    !dtype.ptr<u8, register, 8, 4>, !dtype.ptr<f16, global, ?, 2>,
    !dtype.ptr<void, global, ?, 1>)

// CHECK-LABEL: @constants
func.func @constants() {
  // CHECK: dtype.constant 1.500000e+00 : !dtype.scalar<f16>
  %0 = dtype.constant 1.5 : !dtype.scalar<f16>
  // CHECK: dtype.constant 18446744073709551615 : !dtype.scalar<u64>
  %1 = dtype.constant 18446744073709551615 : !dtype.scalar<u64>
  // CHECK: dtype.constant -9223372036854775808 : i64
  %2 = dtype.constant -9223372036854775808 : i64
  // CHECK: dtype.constant true : !dtype.scalar<bool>
  %3 = dtype.constant true : !dtype.scalar<bool>
  // CHECK: dtype.constant dense<[0xFF800000, 0x7FC00000, -0.000000e+00, 3.000000e+00, 0x7F800001]> : !dtype.vector<5xf32>
  %4 = dtype.constant [-inf, nan, -0.0, 3, 0x7F800001] : !dtype.vector<5xf32>
  // CHECK: dtype.constant dense<2.000000e+00> : !dtype.matrix<2x3xbf16>
  %5 = dtype.constant 2.0 : !dtype.matrix<2x3xbf16>
  // CHECK{LITERAL}: dtype.constant dense<[[1, 2], [3, 255]]> : tensor<2x2xui8>
  %6 = dtype.constant dense<[[1, 2], [3, 0xff]]> : tensor<2x2xui8>
  // CHECK: dtype.constant dense<> : tensor<0xf32>
  %7 = dtype.constant dense<> : tensor<0xf32>
  // CHECK: dtype.constant dense<[true, false]> : !dtype.vector<2xbool>
  %8 = dtype.constant [true, false] : !dtype.vector<2xbool>
  // CHECK: dtype.constant {dtype.keep} dense<[-1, 2]> : !dtype.vector<2xindex>
  %9 = dtype.constant {dtype.keep} [-1, 2] : !dtype.vector<2xindex>
  return
}

// CHECK-LABEL: @values
func.func @values(%a: !dtype.vector<4xi8>, %x: f32, %m: !dtype.matrix<3x4xf32>,
                  %t: tensor<?x3xui8>) {
  // CHECK: dtype.cast saturate %{{.*}} : f32 to !dtype.scalar<f8E4M3FN>
  %q = dtype.cast saturate %x : f32 to !dtype.scalar<f8E4M3FN>
  // CHECK: dtype.bitcast %{{.*}} : f32 to !dtype.vector<4xu8>
  %b = dtype.bitcast %x : f32 to !dtype.vector<4xu8>
  // CHECK: dtype.add %{{.*}}, %{{.*}} : (!dtype.vector<4xi8>, f32) -> !dtype.unknown
  %s = dtype.add %a, %x : (!dtype.vector<4xi8>, f32) -> !dtype.unknown
  // CHECK: dtype.mul %{{.*}}, %{{.*}} fastmath<contract> : (f32, f32) -> f32
  %p = dtype.mul %x, %x fastmath<contract> : (f32, f32) -> f32
  // CHECK: dtype.tanh %{{.*}} : (tensor<?x3xui8>) -> tensor<?x3xf16>
  %h = dtype.tanh %t : (tensor<?x3xui8>) -> tensor<?x3xf16>
  // CHECK: dtype.cmp le, %{{.*}}, %{{.*}} : (f32, f32) -> i1
  %c = dtype.cmp le, %x, %p : (f32, f32) -> i1
  // CHECK: dtype.select %{{.*}}, %{{.*}}, %{{.*}} : (i1, f32, !dtype.unknown) -> !dtype.unknown
  %e = dtype.select %c, %x, %s : (i1, f32, !dtype.unknown) -> !dtype.unknown
  // CHECK: dtype.reduce max, %{{.*}} axes [0] : (tensor<?x3xui8>) -> tensor<3xui8>
  %r = dtype.reduce max, %t axes [0] : (tensor<?x3xui8>) -> tensor<3xui8>
  // CHECK: dtype.matmul %{{.*}}, %{{.*}} : (!dtype.vector<4xi8>, !dtype.matrix<3x4xf32>) -> vector<3xf32>
  %v = dtype.matmul %a, %m : (!dtype.vector<4xi8>, !dtype.matrix<3x4xf32>) -> vector<3xf32>
  // CHECK: dtype.construct %{{.*}}, %{{.*}} : (vector<3xf32>, f32) -> !dtype.vector<4xf32>
  %w = dtype.construct %v, %x : (vector<3xf32>, f32) -> !dtype.vector<4xf32>
  // CHECK: dtype.extract %{{.*}}[2, 3] : (!dtype.matrix<3x4xf32>) -> f32
  %y = dtype.extract %m[2, 3] : (!dtype.matrix<3x4xf32>) -> f32
  return
}

// CHECK-LABEL: @memory
func.func @memory(%n: index, %i: i32) {
  // CHECK: dtype.alloc %{{.*}} : (index) -> !dtype.ptr<f32, global>
  %p = dtype.alloc %n : (index) -> !dtype.ptr<f32, global>
  // CHECK: dtype.load %{{.*}}[%{{.*}}] : (!dtype.ptr<f32, global>, i32) -> f32
  %x = dtype.load %p[%i] : (!dtype.ptr<f32, global>, i32) -> f32
  // CHECK: dtype.store %{{.*}}, %{{.*}} : (f32, !dtype.ptr<f32, global>) -> ()
  dtype.store %x, %p : (f32, !dtype.ptr<f32, global>) -> ()
  // CHECK: dtype.alloc : () -> !dtype.image<2x3xf16>
  %image = dtype.alloc : () -> !dtype.image<2x3xf16>
  // CHECK: dtype.image_read %{{.*}}[%{{.*}}, %{{.*}}] : (!dtype.image<2x3xf16>, i32, index) -> vector<4xf32>
  %texel = dtype.image_read %image[%i, %n] : (!dtype.image<2x3xf16>, i32, index) -> vector<4xf32>
  // CHECK: dtype.image_write %{{.*}}, %{{.*}}[%{{.*}}, %{{.*}}] : (vector<4xf32>, !dtype.image<2x3xf16>, i32, i32) -> ()
  dtype.image_write %texel, %image[%i, %i] : (vector<4xf32>, !dtype.image<2x3xf16>, i32, i32) -> ()
  return
}
