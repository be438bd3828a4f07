// The one nested module that has functions is the program.
// RUN: dtype-run %s 1.5 | FileCheck %s
// CHECK: result0: f32 = 3

// RUN: cat %s %s | not dtype-run - 1.5 2>&1 | FileCheck %s --check-prefix=TWO
// TWO: error: the module defines no function outside its nested modules

module {
  func.func @twice(%x: f32) -> f32 {
    %y = arith.addf %x, %x : f32
    return %y : f32
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}
