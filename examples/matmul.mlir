// A matrix product with a long inner dimension. After a change to f16 it reads f16
// and accumulates in f32.
//
//   dtype-run examples/matmul.mlir random random --change "from=f32 to=f16"

func.func @matmul(%a: tensor<128x4096xf32>, %b: tensor<4096x256xf32>) -> tensor<128x256xf32> {
  %zeros = arith.constant dense<0.0> : tensor<128x256xf32>
  %c = linalg.matmul ins(%a, %b : tensor<128x4096xf32>, tensor<4096x256xf32>)
      outs(%zeros : tensor<128x256xf32>) -> tensor<128x256xf32>
  return %c : tensor<128x256xf32>
}
