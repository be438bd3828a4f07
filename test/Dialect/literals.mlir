// A decimal is rounded once. By way of a double, most of these would first land
// on a tie, and then go to its even side.

// RUN: dtype-run %s --hex | FileCheck %s

func.func @f() -> (vector<4xf32>, vector<3xf16>, bf16, f8E4M3FN, vector<3xf64>) {
  // The first is the tie itself, 1 + 2^-24.
  // CHECK: [0x3F800000, 0x3F800001, 0xBF800001, 0x3F800001]
  %0 = dtype.constant [1.000000059604644775390625,
                       1.00000005960464477539062500000000000000000000000000001,
                       -1.0000000596046447753906251// A comment ends a number.
                       , 1.0000001788139343261718749] : vector<4xf32>
  // Just short of overflow, and either side of half the least subnormal.
  // CHECK: [0x7BFF, 0x0001, 0x0000]
  %1 = dtype.constant [65519.99999999999999999, 2.98023223876953125000001e-8,
                       2.98023223876953125E-08] : vector<3xf16>
  // CHECK: 0x4381
  %2 = dtype.constant 257.00000000000000000001 : bf16
  // CHECK: 0x59
  %3 = dtype.constant 17.00000000000000000001 : f8E4M3FN
  // CHECK: [0x4340000000000001, 0x3FF0000000000000, 0x8000000000000000]
  %4 = dtype.constant [9007199254740993.00000000000000000000000000000000000001,
                       1., -1.0e-99999999999999999999] : vector<3xf64>
  return %0, %1, %2, %3, %4 : vector<4xf32>, vector<3xf16>, bf16, f8E4M3FN, vector<3xf64>
}
