// Rounds a transform to half precision, and moves a point with it. The matrix
// has 3 columns of 2 rows; the last column is the translation.
//
//   dtype-opt examples/matrix.mlir --dtype-vectorize-matrix-conversions
//   dtype-run examples/matrix.mlir '[[0, 1], [-1, 0], [2049, 0.1]]' '[3, 4]'

func.func @move(%transform: !dtype.matrix<3x2xf32>, %point: !dtype.vector<2xf16>)
    -> !dtype.vector<2xf32> {
  %half = dtype.cast %transform : !dtype.matrix<3x2xf32> to !dtype.matrix<3x2xf16>
  %one = dtype.constant 1.0 : f16
  %extended = dtype.construct %point, %one
      : (!dtype.vector<2xf16>, f16) -> !dtype.vector<3xf16>
  %moved = dtype.matmul %half, %extended
      : (!dtype.matrix<3x2xf16>, !dtype.vector<3xf16>) -> !dtype.vector<2xf32>
  return %moved : !dtype.vector<2xf32>
}
