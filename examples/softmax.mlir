// The softmax of each row, after a mask is added where `%hidden` is set. In f16 the
// mask overflows when it meets a negative score, and a hidden row becomes NaN.
//
//   dtype-run examples/softmax.mlir random:-30:-20 true --change "from=f32 to=f16"

#each = affine_map<(row, column) -> (row, column)>
!scores = tensor<512x1024xf32>

func.func @softmax(%scores: !scores, %hidden: tensor<512x1024xi1>) -> !scores {
  %lowest = arith.constant 0xFF7FFFFF : f32
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !scores
  %masked = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%scores, %hidden : !scores, tensor<512x1024xi1>) outs(%empty : !scores) {
  ^bb0(%score: f32, %hide: i1, %unused: f32):
    %mask = arith.select %hide, %lowest, %zero : f32
    %sum = arith.addf %score, %mask : f32
    linalg.yield %sum : f32
  } -> !scores
  %weights = linalg.softmax dimension(1) ins(%masked : !scores) outs(%empty : !scores) -> !scores
  return %weights : !scores
}
