# RUN: %python %s
"""The ops that upstream does not lower give the values that NumPy gives."""

import json

import native
import numpy as np

random = np.random.default_rng(0)


def integers(*shape, below=100):
    return random.integers(below, size=shape)


def check(source, arguments, expected):
    """Runs the one public function, and compares its first outputs."""
    words = [a if isinstance(a, str) else json.dumps(np.asarray(a).tolist()) for a in arguments]
    report = native.run("dtype-run", "--json", "--", "-", *words, text=source)
    outputs = json.loads(report)["outputs"]
    assert len(outputs) >= len(expected), report
    for output, value in zip(outputs, expected):
        assert output["shape"] == list(np.shape(value)), (output, value)
        np.testing.assert_allclose(output["value"], value, rtol=1e-6, err_msg=output["name"])


a, at = integers(3, 4, 5), np.array([[0, 4], [2, 1]])
scattered = a.copy()
scattered[at[:, 0], :, at[:, 1]] = slices = integers(2, 4)
check(
    """
!Whole = tensor<3x?x5xf32>
func.func @f(%a: !Whole, %at: tensor<?x2xi32>, %slices: tensor<?x?xf32>, %rows: tensor<2x2x1xindex>)
    -> (tensor<?x?xf32>, tensor<2x2x3x1x5xf32>, !Whole) {
  %0 = tensor.gather %a[%at] gather_dims([0, 2]) : (!Whole, tensor<?x2xi32>) -> tensor<?x?xf32>
  %1 = tensor.gather %a[%rows] gather_dims([1])
      : (!Whole, tensor<2x2x1xindex>) -> tensor<2x2x3x1x5xf32>
  %2 = tensor.scatter %slices into %a[%at] scatter_dims([0, 2]) unique
      : (tensor<?x?xf32>, !Whole, tensor<?x2xi32>) -> !Whole
  return %0, %1, %2 : tensor<?x?xf32>, tensor<2x2x3x1x5xf32>, !Whole
}""",
    [a, at, slices, at[..., None] % 4],
    [a[at[:, 0], :, at[:, 1]], np.moveaxis(a[:, at % 4, None], 0, 2), scattered],
)


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


a = integers(3, 4, below=5)
check(
    """
func.func @f(%a: memref<?x4xf64>, %b: memref<?x4xf64>) {
  linalg.softmax dimension(1) ins(%a : memref<?x4xf64>) outs(%a : memref<?x4xf64>)
  linalg.softmax dimension(0) ins(%a : memref<?x4xf64>) outs(%b : memref<?x4xf64>)
  return
}""",
    [a, a],
    [softmax(a, 1), softmax(softmax(a, 1), 0)],
)

a = integers(3, 4, 5)
check(
    """
!View = memref<2x2x2xi16, strided<[20, 10, 2], offset: 26>>
func.func private @copy(%from: memref<*xi16>, %to: memref<*xi16>) {
  memref.copy %from, %to : memref<*xi16> to memref<*xi16>
  return
}
func.func @f(%t: tensor<*xbf16>, %s: tensor<*xf64>, %a: memref<3x4x5xi16>)
    -> (tensor<*xbf16>, tensor<*xf64>, memref<2x2x2xi16>) {
  %view = memref.subview %a[1, 1, 1] [2, 2, 2] [1, 2, 2] : memref<3x4x5xi16> to !View
  %new = memref.alloc() : memref<2x2x2xi16>
  %from = memref.cast %view : !View to memref<*xi16>
  %to = memref.cast %new : memref<2x2x2xi16> to memref<*xi16>
  call @copy(%from, %to) : (memref<*xi16>, memref<*xi16>) -> ()
  return %t, %s, %new : tensor<*xbf16>, tensor<*xf64>, memref<2x2x2xi16>
}""",
    [a, "f64=7", a],
    [a, 7, a[1:, 1::2, 1::2]],
)

# Neither a function without a body nor a destination writes to an argument.
check(
    """
func.func private @printMemrefF32(tensor<*xf32>)
func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %any = tensor.cast %a : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  %sum = arith.addf %a, %b : tensor<2xf32>
  %0 = bufferization.materialize_in_destination %sum in %b
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0, %b : tensor<2xf32>, tensor<2xf32>
}""",
    [[1, 2], [10, 20]],
    [[11, 22], [10, 20]],
)

a, mask = integers(3, 4, 6), np.array([[1, 0, 1], [0, 1, 1]], bool)
places, flat = np.array([[5, 0, 3], [1, 4, 2]]), np.zeros(6)
rows = a[1, 1:3, 2:5]
stored = a.copy()
stored[:2, :2, :3] = a[1:, 2:, 3:]
stored[2, :2, :3][mask] = flat[places[mask]] = rows[mask]
check(
    """
!M = memref<3x4x6xbf16>
!V = vector<2x3xbf16>
!Mask = vector<2x3xi1>
func.func @f(%a: !M, %mask: !Mask, %places: vector<2x3xi32>, %flat: memref<6xbf16>) -> (!V, !V) {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c2 = index.constant 2
  %c3 = index.constant 3
  %fill = arith.constant dense<-1.0> : !V
  %rows = vector.load %a[%c1, %c1, %c2] : !M, !V
  %some = vector.maskedload %a[%c1, %c1, %c2], %mask, %fill : !M, !Mask, !V into !V
  %cube = vector.load %a[%c1, %c2, %c3] : !M, vector<2x2x3xbf16>
  vector.store %cube, %a[%c0, %c0, %c0] : !M, vector<2x2x3xbf16>
  vector.maskedstore %a[%c2, %c0, %c0], %mask, %rows : !M, !Mask, !V
  vector.scatter %flat[%c0][%places], %mask, %rows : memref<6xbf16>, vector<2x3xi32>, !Mask, !V
  return %rows, %some : !V, !V
}""",
    [a, mask, places, np.zeros(6)],
    [rows, np.where(mask, rows, -1), stored, flat],
)

a, b = integers(2, 3) - 50, integers(3)
for narrow, wide in [("f32", "f64"), ("bf16", "f64"), ("i8", "i32")]:
    check(
        f"""
!A = vector<2x3x{narrow}>
!B = vector<3x{narrow}>
!C = vector<2x{wide}>
#product = {{iterator_types = ["parallel", "reduction"], indexing_maps = [
  affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}}
func.func @f(%a: !A, %b: !B, %c: !C, %mask: vector<2x3xi1>) -> (!C, !C) {{
  %0 = vector.contract #product %a, %b, %c : !A, !B into !C
  %1 = vector.mask %mask {{ vector.contract #product %a, %b, %c : !A, !B into !C }}
      : vector<2x3xi1> -> !C
  return %0, %1 : !C, !C
}}""",
        [a, b, [1, 2], mask],
        [a @ b + [1, 2], (a * mask) @ b + [1, 2]],
    )

for kind in ("f64", "f16", "bf16"):
    check(
        f"""
!T = {kind}
func.func @f(%m: memref<!T>, %n: memref<i32>, %x: !T, %k: i32) -> (!T, !T) {{
  %0 = memref.atomic_rmw mulf %x, %m[] : (!T, memref<!T>) -> !T
  %1 = memref.generic_atomic_rmw %m[] : memref<!T> {{
  ^bb0(%old: !T):
    %new = arith.subf %old, %x : !T
    memref.atomic_yield %new : !T
  }}
  %2 = memref.atomic_rmw muli %k, %n[] : (i32, memref<i32>) -> i32
  return %0, %1 : !T, !T
}}""",
        [5, 6, 3, 7],
        [5, 15, 12, 42],
    )

check(
    """
!Small = complex<f8E4M3FN>
func.func @f(%z: complex<f32>, %small: !Small, %x: vector<2xf32>, %n: vector<2xi32>, %k: i8)
    -> (i64, complex<f32>, !Small, vector<2xf32>, f32) {
  %bits = complex.bitcast %z : complex<f32> to i64
  %sign = arith.constant 0x80000000 : i64
  %flipped = arith.xori %bits, %sign : i64
  %back = complex.bitcast %flipped : i64 to complex<f32>
  %constant = complex.constant [1.5 : f8E4M3FN, -2.0 : f8E4M3FN] : !Small
  %sum = complex.add %small, %constant : !Small
  %powers = math.fpowi %x, %n : vector<2xf32>, vector<2xi32>
  %first = vector.extract %x[0] : f32 from vector<2xf32>
  %power = math.fpowi %first, %k : f32, i8
  return %bits, %back, %sum, %powers, %power : i64, complex<f32>, !Small, vector<2xf32>, f32
}""",
    [[1, 2], [1, 1], [2, 3], [-2, 3], -3],
    [np.float32([1, 2]).view(np.int64)[0], [-1, 2], [2.5, -1], [0.25, 27], 0.125],
)

# Upstream builds these on an infinity, which this format lacks.
a = integers(1, 4, 4, 1, below=16) - 16
check(
    """
!T = f8E4M3FN
!Integers = tensor<1x4x4x1xi32>
func.func @f(%t: tensor<1x4x4x1x!T>, %m: memref<4x!T>) -> (tensor<1x2x2x1x!T>, !T, !T, !Integers) {
  %integers = tosa.cast %t : (tensor<1x4x4x1x!T>) -> !Integers
  %pooled = tosa.max_pool2d %t
      {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x4x4x1x!T>) -> tensor<1x2x2x1x!T>
  %max, %min = affine.parallel (%i) = (0) to (4) reduce ("maximumf", "minimumf") -> (!T, !T) {
    %x = affine.load %m[%i] : memref<4x!T>
    affine.yield %x, %x : !T, !T
  }
  return %pooled, %max, %min, %integers : tensor<1x2x2x1x!T>, !T, !T, !Integers
}""",
    [a, [-3, -2, -7, -4]],
    [a.reshape(1, 2, 2, 2, 2, 1).max((2, 4)), -2, -7, a],
)

check(
    """
!Tiled = memref<8xf32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
func.func @f(%a: memref<8xf32>) {
  %tiled = memref.alloca() : !Tiled
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    affine.store %x, %tiled[%i] : !Tiled
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %tiled[7 - %i] : !Tiled
    affine.store %x, %a[%i] : memref<8xf32>
  }
  return
}""",
    [np.arange(8)],
    [np.arange(8)[::-1]],
)
