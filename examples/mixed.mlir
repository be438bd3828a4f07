// Arithmetic as a frontend emits it: on whatever types its user wrote, with the
// rest left to inference. This is one quantised neuron, from `u8` activations
// and `i8` weights to an `f16` output.
//
//   dtype-opt examples/mixed.mlir --dtype-promote
//   dtype-run examples/mixed.mlir '[200, 10, 255, 0]' '[100, -3, 127, 5]' 0.001 -2

func.func @neuron(%input: !dtype.vector<4xu8>, %weights: !dtype.vector<4xi8>,
                  %scale: f32, %bias: f16) -> f16 {
  // u8 with i8 is i16, and their sum is an i32.
  %products = dtype.mul %input, %weights
      : (!dtype.vector<4xu8>, !dtype.vector<4xi8>) -> !dtype.unknown
  %sum = dtype.reduce add, %products : (!dtype.unknown) -> !dtype.unknown
  %scaled = dtype.mul %sum, %scale : (!dtype.unknown, f32) -> !dtype.unknown
  %shifted = dtype.add %scaled, %bias : (!dtype.unknown, f16) -> !dtype.unknown
  %zero = dtype.constant 0 : i8
  %output = dtype.max %shifted, %zero : (!dtype.unknown, i8) -> f16
  return %output : f16
}
