// dtype-opt keeps the flags and the habits of mlir-opt.

// RUN: mlir-opt %s --split-input-file --canonicalize -o %t.stock
// RUN: dtype-opt %s --split-input-file --canonicalize | diff - %t.stock
// RUN: dtype-opt --split-input-file --canonicalize -o - < %s | diff - %t.stock
// RUN: dtype-opt - --split-input-file --canonicalize -o /dev/stdout < %s | diff - %t.stock
// RUN: dtype-opt %s --verify-diagnostics --verify-roundtrip -o /dev/null | count 0
// RUN: dtype-opt %s --emit-bytecode | dtype-opt | FileCheck %s

// Lists need no input.
// RUN: dtype-opt --show-dialects %t.missing | FileCheck %s --check-prefix=DIALECTS
// DIALECTS: Available Dialects: {{.*}}arith,{{.*}},dtype,
// RUN: dtype-opt --list-passes %t.missing | FileCheck %s --check-prefix=PASSES
// PASSES: --canonicalize
// PASSES: --dtype-change-type
// RUN: dtype-opt --version | FileCheck %s --check-prefix=VERSION
// VERSION: LLVM version 22
// VERSION: dtype {{[0-9]+\.[0-9]+\.[0-9]+}}

// RUN: not dtype-opt %t.missing 2>&1 | FileCheck %s --check-prefix=INPUT
// INPUT: error: cannot open input file '{{.*}}.missing': No such file
// RUN: not dtype-opt %s -o %t.missing/out 2>&1 | FileCheck %s --check-prefix=FOLDER
// FOLDER: error: cannot write output file '{{.*}}/out': No such file
// RUN: not dtype-opt %s -o /dev/full 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: not dtype-opt %s --split-input-file -o /dev/full 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: error: cannot write output file '/dev/full': No space left

// CHECK: func.func @first
func.func @first(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %y = arith.mulf %x, %one : f32
  return %y : f32
}

// -----

// CHECK: func.func private @second
func.func private @second()
