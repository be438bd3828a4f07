// A 3x3 binomial blur of an image that is stored as f16 and summed in f32. The
// border needs no code of its own, since a read outside the image gives zeros.
//
//   dtype-run examples/blur.mlir random -o blurred.npy

!image = !dtype.image<48x64xf16>
!texel = !dtype.vector<4xf32>

// Weighs a texel and its left and right neighbours as 2, 1 and 1.
func.func private @blur_row(%source: !image, %y: index, %x: index) -> !texel {
  %c1 = arith.constant 1 : index
  %two = dtype.constant 2 : i8
  %left = dtype.sub %x, %c1 : (index, index) -> index
  %right = dtype.add %x, %c1 : (index, index) -> index
  %a = dtype.image_read %source[%y, %left] : (!image, index, index) -> !texel
  %b = dtype.image_read %source[%y, %x] : (!image, index, index) -> !texel
  %c = dtype.image_read %source[%y, %right] : (!image, index, index) -> !texel
  %sides = dtype.add %a, %c : (!texel, !texel) -> !texel
  %centre = dtype.mul %b, %two : (!texel, i8) -> !texel
  %sum = dtype.add %sides, %centre : (!texel, !texel) -> !texel
  return %sum : !texel
}

func.func @blur(%source: !image) -> !image {
  %c1 = arith.constant 1 : index
  %two = dtype.constant 2 : i8
  %total = dtype.constant 16 : i8
  %target = dtype.alloc : () -> !image
  affine.for %y = 0 to 48 {
    %up = dtype.sub %y, %c1 : (index, index) -> index
    %down = dtype.add %y, %c1 : (index, index) -> index
    affine.for %x = 0 to 64 {
      %a = func.call @blur_row(%source, %up, %x) : (!image, index, index) -> !texel
      %b = func.call @blur_row(%source, %y, %x) : (!image, index, index) -> !texel
      %c = func.call @blur_row(%source, %down, %x) : (!image, index, index) -> !texel
      %sides = dtype.add %a, %c : (!texel, !texel) -> !texel
      %centre = dtype.mul %b, %two : (!texel, i8) -> !texel
      %sum = dtype.add %sides, %centre : (!texel, !texel) -> !texel
      %mean = dtype.div %sum, %total : (!texel, i8) -> !texel
      dtype.image_write %mean, %target[%y, %x] : (!texel, !image, index, index) -> ()
    }
  }
  return %target : !image
}
