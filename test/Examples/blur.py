"""The blur gives NumPy's bits, at the border too."""

# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %examples/blur.mlir

import subprocess
import sys

import numpy as np

image = np.random.default_rng(0).random((48, 64, 4)).astype(np.float16)
np.save("image.npy", image)
subprocess.run(["dtype-run", sys.argv[1], "image.npy", "-o", "blurred.npy"], check=True)

padded = np.pad(image.astype(np.float32), [(1, 1), (1, 1), (0, 0)])
rows = (padded[:, :-2] + padded[:, 2:]) + padded[:, 1:-1] * 2
expected = ((rows[:-2] + rows[2:]) + rows[1:-1] * 2) / 16
np.testing.assert_array_equal(np.load("blurred.npy"), expected.astype(np.float16), strict=True)
