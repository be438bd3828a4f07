// Wide floats, and small ones that are only moved, are no work for the pass.
//
// RUN: dtype-opt %s -o %t
// RUN: dtype-opt %s --dtype-expand-floats | diff %t -

func.func @f(%c: i1, %x: tensor<4xf64>, %y: bf16, %m: memref<4xbf16>) -> tensor<4xf32> {
  %one = arith.constant 1.0 : bf16
  %z = arith.select %c, %y, %one : bf16
  linalg.fill ins(%z : bf16) outs(%m : memref<4xbf16>)
  %sum = arith.addf %x, %x : tensor<4xf64>
  %r = arith.truncf %sum : tensor<4xf64> to tensor<4xf32>
  return %r : tensor<4xf32>
}
