// RUN: dtype-opt %s --dtype-expand-floats --canonicalize | FileCheck %s

// The bits of an undefined value can be taken, and folded.
// CHECK: %[[ZERO:.*]] = arith.constant 0.000000e+00 : bf16
// CHECK: return %[[ZERO]]
func.func @undefined() -> bf16 {
  %x = llvm.mlir.undef : f64
  %y = arith.truncf %x : f64 to bf16
  return %y : bf16
}
