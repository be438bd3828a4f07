// A stock mlir-opt loads libdtype.so as either kind of plugin, or as both.

// DEFINE: %{passes} = --pass-pipeline='builtin.module(dtype-promote,dtype-change-type{from=f64 to=f32},dtype-lower-to-llvm)'
// DEFINE: %{opt} = %preload mlir-opt

// RUN: dtype-opt %s %{passes} -o %t.expected
// RUN: FileCheck %s < %t.expected
// RUN: %{opt} --load-dialect-plugin=%build/lib/libdtype.so %s %{passes} | diff - %t.expected
// RUN: %{opt} --load-dialect-plugin=%build/lib/libdtype.so --load-pass-plugin=%build/lib/libdtype.so %s %{passes} | diff - %t.expected
// RUN: dtype-opt --load-dialect-plugin=%build/lib/libdtype.so %s %{passes} | diff - %t.expected

// The passes alone serve a program in upstream's dialects.
// RUN: dtype-opt %examples/stencil.mlir %{passes} -o %t.stencil
// RUN: %{opt} --load-pass-plugin=%build/lib/libdtype.so %examples/stencil.mlir %{passes} | diff - %t.stencil

// CHECK: llvm.func @scale(%{{.*}}: i8, %{{.*}}: f32) -> f32
// CHECK: llvm.uitofp
// CHECK: llvm.fmul
func.func @scale(%n: !dtype.scalar<u8>, %x: f64) -> !dtype.unknown {
  %y = dtype.mul %n, %x : (!dtype.scalar<u8>, f64) -> !dtype.unknown
  return %y : !dtype.unknown
}
