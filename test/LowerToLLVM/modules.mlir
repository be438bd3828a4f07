// What nested modules hold reaches the object, and transform scripts do not.
// RUN: dtype-opt %s --dtype-lower-to-llvm | mlir-translate --mlir-to-llvmir \
// RUN:   | FileCheck %s --implicit-check-not=transform

module @outer {
  // CHECK: define float @first
  func.func @first(%x: f32) -> f32 {
    return %x : f32
  }
  module @first_inner {
    // CHECK: define i16 @second
    func.func @second(%x: bf16) -> bf16 {
      return %x : bf16
    }
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}
