// Pointers and images, run with every access checked against its buffer.

// DEFINE: %{run} = dtype-run %s --check-bounds -e

// Three lanes lie packed, with no fourth between the elements.
// RUN: %{run} packed '[[1, 2, 3], [4, 5, 6]]' 1 | FileCheck %s --check-prefix=PACKED
// PACKED{LITERAL}: [[5, 7, 9], [4, 5, 6]]
func.func @packed(%p: !dtype.ptr<3xf16, global>, %i: !dtype.scalar<u8>) {
  %v = dtype.load %p[%i] : (!dtype.ptr<3xf16, global>, !dtype.scalar<u8>) -> !dtype.unknown
  %sum = dtype.add %p, %v : (!dtype.ptr<3xf16, global>, !dtype.unknown) -> !dtype.unknown
  dtype.store %sum, %p : (!dtype.unknown, !dtype.ptr<3xf16, global>) -> ()
  return
}

!pair = !dtype.ptr<i16, global, ?, 2>

// RUN: %{run} lanes '[10, 11, 12, 13, 14]' '[4, 0]' | FileCheck %s --check-prefix=LANES
// LANES-DAG: [14, 10]
// LANES-DAG: [12, 11, 12, 13, 11]
func.func @lanes(%p: !pair, %at: vector<2xi32>) -> vector<2xi16> {
  %one = arith.constant 1 : index
  %gathered = dtype.load %p[%at] : (!pair, vector<2xi32>) -> vector<2xi16>
  %run = dtype.load %p[%one] : (!pair, index) -> vector<2xi16>
  dtype.store %run, %p[%at] : (vector<2xi16>, !pair, vector<2xi32>) -> ()
  return %gathered : vector<2xi16>
}

// RUN: %{run} bytes '[[0, 7, 1], [9, 9, 9]]' | FileCheck %s --check-prefix=BYTES
// BYTES{LITERAL}: [[0, 7, 1], [0, 1, 1]]
func.func @bytes(%m: memref<2x3xi8>) {
  %one = arith.constant 1 : index
  %p = dtype.cast %m : memref<2x3xi8> to !dtype.ptr<3xbool, global>
  dtype.store %p, %p[%one] : (!dtype.ptr<3xbool, global>, !dtype.ptr<3xbool, global>, index) -> ()
  return
}

// Each turn starts from zeros, and a million turns leave the stack as it is.
// RUN: %{run} spaces 1000000 3 | FileCheck %s --check-prefix=SPACES
// SPACES: = 3000000
// RUN: not %{run} spaces 1 -1 2>&1 | FileCheck %s --check-prefix=LENGTH
// LENGTH: dtype.alloc: the length is negative or too large
func.func @spaces(%turns: index, %length: i32) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = dtype.alloc : () -> !dtype.ptr<i64, register, 1>
  scf.for %i = %c0 to %turns step %c1 {
    %heap = dtype.alloc %length : (i32) -> !dtype.ptr<u8, global>
    %stack = dtype.alloc : () -> !dtype.ptr<f32, local, 16>
    %0 = dtype.add %heap, %length : (!dtype.ptr<u8, global>, i32) -> !dtype.unknown
    dtype.store %0, %heap : (!dtype.unknown, !dtype.ptr<u8, global>) -> ()
    %1 = dtype.add %stack, %heap : (!dtype.ptr<f32, local, 16>, !dtype.ptr<u8, global>) -> i32
    dtype.store %1, %stack : (i32, !dtype.ptr<f32, local, 16>) -> ()
    %2 = dtype.add %total, %1 : (!dtype.ptr<i64, register, 1>, i32) -> !dtype.unknown
    dtype.store %2, %total : (!dtype.unknown, !dtype.ptr<i64, register, 1>) -> ()
  }
  %result = dtype.cast %total : !dtype.ptr<i64, register, 1> to i64
  return %result : i64
}

!half = !dtype.image<1x2xf16>

// RUN: %{run} exchange 1 0 1 | FileCheck %s --check-prefix=INSIDE
// INSIDE-DAG: = [1, 1, 1, 1]
// INSIDE-DAG: [1, 1, 1, 1], [2048, 2048, 2048, 2048]
// RUN: %{run} exchange 1 1 0 | FileCheck %s --check-prefix=OUTSIDE
// RUN: %{run} exchange 1 0 2 | FileCheck %s --check-prefix=OUTSIDE
// RUN: %{run} exchange 1 -1 0 | FileCheck %s --check-prefix=OUTSIDE
// RUN: %{run} exchange 1 0 0x100000000 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE-DAG: = [0, 0, 0, 0]
// OUTSIDE-DAG: [1, 1, 1, 1], [1, 1, 1, 1]
func.func @exchange(%image: !half, %row: i8, %column: ui64) -> vector<4xf32> {
  %x = dtype.constant 2049 : i16
  %old = dtype.image_read %image[%row, %column] : (!half, i8, ui64) -> vector<4xf32>
  dtype.image_write %x, %image[%row, %column] : (i16, !half, i8, ui64) -> ()
  return %old : vector<4xf32>
}

// The f32 image keeps a sum that the f16 image rounds.
// RUN: %{run} texelwise 2048 1 '[1, 0, 1, 1]' | FileCheck %s --check-prefix=TEXELS
// TEXELS: xf16 = {{.*}}[2048, 0, 2048, 2048], [2048, 0, 2048, 2048]
// TEXELS: xf32 = {{.*}}[2049, 2049, 2049, 2049], [2049, 2049, 2049, 2049]
// TEXELS: xf16 = {{.*}}[65504, 65504, 65504, 65504], [65504, 65504, 65504, 65504]
func.func @texelwise(%a: !half, %b: !dtype.image<1x2xf32>, %mask: vector<4xi1>)
    -> (!dtype.unknown, !dtype.unknown, !half) {
  %zero = dtype.constant 0 : i8
  %0 = dtype.add %a, %b : (!half, !dtype.image<1x2xf32>) -> !dtype.unknown
  %1 = dtype.select %mask, %0, %zero : (vector<4xi1>, !dtype.unknown, i8) -> !dtype.unknown
  %2 = dtype.add %b, %a : (!dtype.image<1x2xf32>, !half) -> !dtype.unknown
  %3 = dtype.mul %2, %2 : (!dtype.unknown, !dtype.unknown) -> !dtype.unknown
  %4 = dtype.cast saturate %3 : !dtype.unknown to !half
  return %1, %2, %4 : !dtype.unknown, !dtype.unknown, !half
}

// RUN: %{run} clamp inf | FileCheck %s --check-prefix=CLAMP
// CLAMP: [65504, 65504, 65504, 65504]
func.func @clamp(%a: !half) -> !half {
  %0 = dtype.cast saturate %a : !half to !half
  return %0 : !half
}
