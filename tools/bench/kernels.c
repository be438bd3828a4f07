// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernels of kernels.mlir, as one would write them in C.

enum { Columns = 4000, Side = 512 };

void axpy(long n, const float *x, float *y) {
  for (long i = 0; i < n; ++i)
    y[i] = 0.75f * x[i] + y[i];
}

void stencil(long n, const float x[][Columns], float y[][Columns]) {
  for (long i = 1; i < n - 1; ++i)
    for (long j = 1; j < Columns - 1; ++j)
      y[i][j] = (x[i - 1][j] + x[i + 1][j] + x[i][j - 1] + x[i][j + 1]) * 0.25f;
}

void chain(long n, const float *x, const float *y, float *out) {
  for (long i = 0; i < n; ++i)
    out[i] = (x[i] + y[i]) * x[i] - y[i];
}

void matmul(long n, const float a[][Side], const float b[][Side],
            float c[][Side]) {
  for (long i = 0; i < n; ++i)
    for (long k = 0; k < Side; ++k)
      for (long j = 0; j < Side; ++j)
        c[i][j] += a[i][k] * b[k][j];
}

void sum(long n, const float *x, float *total) {
  float partial = *total;
  for (long i = 0; i < n; ++i)
    partial += x[i];
  *total = partial;
}
