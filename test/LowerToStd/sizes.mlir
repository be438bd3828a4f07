// Dynamic sizes that do not fit stop the program with a message.

// RUN: not dtype-run %s -e add 2=0 3=0 2>&1 | FileCheck %s --check-prefix=ADD
// ADD: dtype.add: the sizes do not broadcast
// RUN: not dtype-run %s -e add 2=0 1=0 2>&1 | FileCheck %s --check-prefix=DECLARED
// DECLARED: dtype.cast: a size differs from the declared one
func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<3xf32> {
  %0 = dtype.add %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// RUN: not dtype-run %s -e dot 1=0 3=0 2>&1 | FileCheck %s --check-prefix=DOT
// DOT: dtype.matmul: the inner sizes differ
func.func @dot(%a: tensor<?xf32>, %b: tensor<?xf32>) -> f32 {
  %0 = dtype.matmul %a, %b : (tensor<?xf32>, tensor<?xf32>) -> f32
  return %0 : f32
}

// The static size must not reach the op that runs before the check.
// RUN: not dtype-run %s -e long_dot 2=0 0 2>&1 | FileCheck %s --check-prefix=DOT
func.func @long_dot(%a: tensor<?xf32>, %b: tensor<100000xf32>) -> f32 {
  %0 = dtype.neg %a : (tensor<?xf32>) -> tensor<?xf32>
  %1 = dtype.matmul %0, %b : (tensor<?xf32>, tensor<100000xf32>) -> f32
  return %1 : f32
}

// RUN: not dtype-run %s -e third 2=0 2>&1 | FileCheck %s --check-prefix=THIRD
// THIRD: dtype.extract: an index lies outside the tensor
func.func @third(%a: tensor<?xf32>) -> f32 {
  %0 = dtype.extract %a[2] : (tensor<?xf32>) -> f32
  return %0 : f32
}
