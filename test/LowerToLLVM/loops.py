# RUN: %python %s
"""The loops that are split or rewritten for speed give the plain loop's values."""

import ctypes

import native
import numpy as np

SOURCE = """
func.func @square(%a: memref<?xf16>, %begin: index, %end: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %begin to %end step %c1 {
    %x = memref.load %a[%i] : memref<?xf16>
    %square = arith.mulf %x, %x : f16
    %y = arith.addf %square, %x : f16
    memref.store %y, %a[%i] : memref<?xf16>
  }
  return
}

func.func @total(%a: memref<?xf16>, %total: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf16>
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf16>
    %wide = arith.extf %x : f16 to f32
    %old = affine.load %total[0] : memref<?xf32>
    %new = arith.addf %old, %wide : f32
    affine.store %new, %total[0] : memref<?xf32>
  }
  return
}
"""

x = np.random.default_rng(0).normal(size=700).astype(np.float16)
for flags in (["-O0"], ["-O3", "-march=native"]):
    library = native.load(SOURCE, flags=flags)
    for begin, end in [(0, 0), (300, 5), (3, 130), (3, 131), (3, 132), (0, 700)]:
        got, expected = x.copy(), x.copy()
        expected[begin:end] = (x * x + x)[begin:end]
        fields = [got.ctypes.data, got.ctypes.data, 0, len(got), 1, begin, end]
        library.square(*map(ctypes.c_int64, fields))
        np.testing.assert_array_equal(got, expected)

    total = np.zeros(1, np.float32)
    native.call(library, "total", x, total)
    assert total[0] == np.cumsum(x, dtype=np.float32)[-1]
