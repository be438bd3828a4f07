// A dynamic tensor may change its size in a loop or a select.

// RUN: dtype-run %s -e grows 7 '[1, 2]' | FileCheck %s --check-prefix=GROWS
// GROWS: [7, 1, 2, 1, 2]
func.func @grows(%first: tensor<1xf32>, %more: tensor<?xf32>) -> tensor<?xf32> {
  %start = tensor.cast %first : tensor<1xf32> to tensor<?xf32>
  %all = affine.for %i = 0 to 2 iter_args(%x = %start) -> tensor<?xf32> {
    %y = tensor.concat dim(0) %x, %more : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    affine.yield %y : tensor<?xf32>
  }
  return %all : tensor<?xf32>
}

// RUN: dtype-run %s -e picks false '[1]' '[1, 2, 3]' | FileCheck %s --check-prefix=PICKS
// RUN: dtype-run %s -e picks true '[1, 2, 3]' '[1]' | FileCheck %s --check-prefix=PICKS
// PICKS: [1, 2, 3]
func.func @picks(%c: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.select %c, %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}
