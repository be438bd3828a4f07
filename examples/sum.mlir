// The mean of four million numbers. In f16 a running sum of numbers below 1 stops
// growing at 2048, and the count is past the largest value.
//
//   dtype-run examples/sum.mlir random --change "from=f32 to=f16"

func.func @mean(%x: tensor<4194304xf32>) -> f32 {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %count = arith.constant 4194304.0 : f32
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<4194304xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  %sum = tensor.extract %sums[] : tensor<f32>
  %mean = arith.divf %sum, %count : f32
  return %mean : f32
}
