// dtype's own types as arguments and results, and results that promotion infers.

// RUN: dtype-run %s -e values 200 '[1, 2, 65535]' '[[1, 2, 3], [4, 5, 6]]' true \
// RUN:   | FileCheck %s --check-prefix=VALUES --match-full-lines
// VALUES:      result0: u8 = 200
// VALUES-NEXT: result1: 3xu16 = [1, 2, 65535]
// VALUES-NEXT: result2: 2x3xbf16 = {{\[}}[1, 2, 3], [4, 5, 6]]
// VALUES-NEXT: result3: bool = true
!u8 = !dtype.scalar<u8>
!lanes = !dtype.vector<3xu16>
!matrix = !dtype.matrix<2x3xbf16>
!bool = !dtype.scalar<bool>
func.func @values(%s: !u8, %v: !lanes, %m: !matrix, %b: !bool) -> (!u8, !lanes, !matrix, !bool) {
  return %s, %v, %m, %b : !u8, !lanes, !matrix, !bool
}

// RUN: dtype-run %s -e inferred 200 0.5 | FileCheck %s --check-prefix=DEFAULT
// RUN: dtype-run %s -e inferred 200 0.5 --promote lattice=numpy | FileCheck %s --check-prefix=NUMPY
// RUN: not dtype-run %s -e inferred -1 0 2>&1 | FileCheck %s --check-prefix=SIGNATURE
// DEFAULT: result0: f16 = 200.5
// NUMPY: result0: f64 = 200.5
// SIGNATURE: error: arg0: '-1' is outside the range of u32
// SIGNATURE: @inferred(arg0: !dtype.scalar<u32>, arg1: f16) -> {{.*}}f16
func.func @inferred(%a: !dtype.scalar<u32>, %b: f16) -> !dtype.unknown {
  %r = dtype.add %a, %b : (!dtype.scalar<u32>, f16) -> !dtype.unknown
  return %r : !dtype.unknown
}

// A pointer's open length comes from its argument, and an image has four channels.
// RUN: dtype-run %s -e buffers '[[1, 2, 3, 4], [5, 6, 7, 255]]' '[0, 1]' 0 \
// RUN:   | FileCheck %s --check-prefix=BUFFERS --match-full-lines --implicit-check-not=arg
// BUFFERS:      result0: bool = true
// BUFFERS-NEXT: arg2: 1x2x4xf16 = {{\[\[}}[0, 0, 0, 0], [5, 6, 7, 255]]]
!texels = !dtype.ptr<4xu8, global>
!flags = !dtype.ptr<bool, local, 2>
!image = !dtype.image<1x2xf16>
func.func @buffers(%texels: !texels, %flags: !flags, %image: !image) -> i1 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %texel = dtype.load %texels[%one] : (!texels, index) -> vector<4xf32>
  dtype.image_write %texel, %image[%zero, %one] : (vector<4xf32>, !image, index, index) -> ()
  %flag = dtype.load %flags[%one] : (!flags, index) -> i1
  return %flag : i1
}
