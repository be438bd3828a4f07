// Gives each row the mean 0 and the variance 1. In f16 the sums lose their small
// terms, and the epsilon lies below the smallest value.
//
//   dtype-run examples/layer_norm.mlir random 0 --change "from=f32 to=f16"

func.func @layer_norm(%x: memref<256x4096xf32>, %y: memref<256x4096xf32>) {
  %zero = arith.constant 0.0 : f32
  %count = arith.constant 4096.0 : f32
  %epsilon = arith.constant 1.0e-12 : f32
  affine.for %row = 0 to 256 {
    %sum = affine.for %i = 0 to 4096 iter_args(%sofar = %zero) -> f32 {
      %value = affine.load %x[%row, %i] : memref<256x4096xf32>
      %next = arith.addf %sofar, %value : f32
      affine.yield %next : f32
    }
    %mean = arith.divf %sum, %count : f32
    %squares = affine.for %i = 0 to 4096 iter_args(%sofar = %zero) -> f32 {
      %value = affine.load %x[%row, %i] : memref<256x4096xf32>
      %offset = arith.subf %value, %mean : f32
      %square = arith.mulf %offset, %offset : f32
      %next = arith.addf %sofar, %square : f32
      affine.yield %next : f32
    }
    %variance = arith.divf %squares, %count : f32
    %positive = arith.addf %variance, %epsilon : f32
    %scale = math.rsqrt %positive : f32
    affine.for %i = 0 to 4096 {
      %value = affine.load %x[%row, %i] : memref<256x4096xf32>
      %offset = arith.subf %value, %mean : f32
      %scaled = arith.mulf %offset, %scale : f32
      affine.store %scaled, %y[%row, %i] : memref<256x4096xf32>
    }
  }
  return
}
