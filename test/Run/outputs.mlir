// Outputs are printed or saved, and a failed run leaves files as they were.

// RUN: rm -rf %t && mkdir %t && cd %t
func.func @f(%divisor: i32, %m: memref<?xi32>) -> i32 {
  %x = affine.load %m[0] : memref<?xi32>
  %q = arith.divsi %x, %divisor : i32
  affine.store %q, %m[0] : memref<?xi32>
  return %x : i32
}

// RUN: dtype-run %s 2 1001=8 --time | FileCheck %s --check-prefix=LARGE
// LARGE: arg1: 1001xi32 = [4, 8, 8, ..., 8, 8, 8]
// LARGE: time {{[0-9.]+ [num]?s}} 3.92 KiB of data
// RUN: dtype-run %s 2 1001=8 --full | FileCheck %s --check-prefix=FULL
// FULL: arg1: 1001xi32 = [4
// FULL-COUNT-1000: , 8
// RUN: dtype-run %s -2 '[8]' --hex | FileCheck %s --check-prefix=HEX
// HEX: arg1: 1xi32 = [0xFFFFFFFC]

// A named output goes first; a plain file takes the next that is left.
// RUN: dtype-run %s 2 '[8, 9]' -o m.npy -o result0=x.npy | FileCheck %s --check-prefix=SAVED
// SAVED: result0: i32 saved to x.npy
// SAVED: arg1: 2xi32 saved to m.npy

// An output may replace an input, through a link, and the file keeps its mode.
// RUN: ln -s m.npy link.npy && chmod 600 m.npy
// RUN: dtype-run %s 2 m.npy -o arg1=link.npy
// RUN: test -L link.npy && ls -l m.npy | grep -e -rw-------
// RUN: not dtype-run %s 2 m.npy -o arg1=m.npy -o absent/x.npy 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not dtype-run %s 2 m.npy -o m.npy -o absent/x.npy 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot write absent/x.npy: No such file or directory
// RUN: not dtype-run %s 1 oops -o folder/
// RUN: dtype-run %s 1 m.npy | FileCheck %s --check-prefix=KEPT
// KEPT: arg1: 2xi32 = [2, 9]
// RUN: ls | count 3

// RUN: not dtype-run %s 1 m.npy -o arg0=a.npy 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: -o arg0=a.npy: there is no such output; the outputs are result0, arg1
// RUN: not dtype-run %s 1 m.npy -o a.npy -o b.npy -o c.npy 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: error: -o c.npy: no output is left for it
// RUN: not dtype-run %s 1 m.npy -o a.npy -o arg1=a.npy 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: result0 and arg1 cannot both be saved to a.npy
// RUN: not dtype-run %s 1 m.npy -o a.txt 2>&1 | FileCheck %s --check-prefix=SUFFIX
// SUFFIX: error: -o a.txt: name a .npy file, or end a new folder's name with /

// RUN: dtype-run %s --emit llvm | FileCheck %s --check-prefix=LLVM
// LLVM: define {{.*}}i32 @f(i32
// RUN: dtype-run %s --emit asm | FileCheck %s --check-prefix=ASM
// ASM: {{^}}f:
// RUN: dtype-run %s --emit obj -o f.o && llvm-nm f.o | FileCheck %s --check-prefix=OBJECT
// OBJECT: T f
