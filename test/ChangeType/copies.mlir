// Buffers are converted for code that keeps its types, and what it writes comes back.
// RUN: %cc -shared -fPIC %S/Inputs/outside.c -o %t.so
// DEFINE: %{run} = dtype-run - --shared-libs %t.so --check-bounds

// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32" \
// RUN:   | %{run} -e column '[[1, 2], [3, 4], [5, 6]]' | FileCheck %s --check-prefix=COLUMN
// COLUMN{LITERAL}: 3x2xf32 = [[1, 20], [3, 40], [5, 60]]
func.func private @times_ten(memref<?xf64, strided<[?], offset: ?>>) attributes {llvm.emit_c_interface}
func.func @column(%m: memref<?x2xf64>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?x2xf64>
  %column = memref.subview %m[0, 1] [%n, 1] [1, 1] : memref<?x2xf64> to memref<?xf64, strided<[2], offset: 1>>
  call @inner(%column) : (memref<?xf64, strided<[2], offset: 1>>) -> ()
  return
}

// The same through a function that is skipped, whose layout is static.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 skip=inner" \
// RUN:   | %{run} -e column '[[1, 2], [3, 4], [5, 6]]' | FileCheck %s --check-prefix=COLUMN
func.func private @inner(%column: memref<?xf64, strided<[2], offset: 1>>) {
  %any = memref.cast %column : memref<?xf64, strided<[2], offset: 1>> to memref<?xf64, strided<[?], offset: ?>>
  call @times_ten(%any) : (memref<?xf64, strided<[?], offset: ?>>) -> ()
  return
}

// Nothing is written back to a constant, which lies in read-only memory.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32" | %{run} -e constant | FileCheck %s --check-prefix=CONSTANT
// CONSTANT: 1.5
memref.global "private" constant @table : memref<2xf64> = dense<[1.5, 0x7FF8000000000000]>
func.func private @first(memref<2xf64>) -> f64 attributes {llvm.emit_c_interface}
func.func @constant() -> f64 {
  %table = memref.get_global @table : memref<2xf64>
  %x = call @first(%table) : (memref<2xf64>) -> f64
  return %x : f64
}

// An f64 caller sees f32 arithmetic, in a buffer that the loop swaps with another.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 boundary=keep" \
// RUN:   | %{run} -e swapped 0.1 0 | FileCheck %s --check-prefix=SWAPPED
// SWAPPED: 0.4000000059604645
// SWAPPED: 0.20000000298023224
func.func @swapped(%a: memref<f64>, %b: memref<f64>) {
  %r:2 = affine.for %i = 0 to 2 iter_args(%in = %a, %out = %b) -> (memref<f64>, memref<f64>) {
    %x = memref.load %in[] : memref<f64>
    %y = arith.addf %x, %x : f64
    memref.store %y, %out[] : memref<f64>
    affine.yield %out, %in : memref<f64>, memref<f64>
  }
  return
}

// An element that is not written keeps all its digits, and its range.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 boundary=keep" \
// RUN:   | %{run} -e partly '[0.1, 1e300]' | FileCheck %s --check-prefix=PARTLY
// PARTLY: [0.20000000298023224, 1e+300]
func.func @partly(%m: memref<2xf64>) {
  %x = affine.load %m[0] : memref<2xf64>
  %y = arith.addf %x, %x : f64
  affine.store %y, %m[0] : memref<2xf64>
  return
}

// The copy of an input must not overwrite the result of an op that works in place.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32" | %{run} -e in_place 3 | FileCheck %s --check-prefix=PLACE
// PLACE: 2xf32 = [0.5, 0.5]
func.func @in_place(%m: memref<2xf64>) {
  linalg.softmax dimension(0) ins(%m : memref<2xf64>) outs(%m : memref<2xf64>)
  return
}

// No copy is made where the program shows that two arguments are one buffer.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 skip=write_read" | %{run} -e twice | FileCheck %s --check-prefix=TWICE
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 boundary=keep" | %{run} -e twice | FileCheck %s --check-prefix=TWICE
// TWICE: = 7
func.func @write_read(%a: memref<f64>, %b: memref<f64>) -> f64 {
  %seven = arith.constant 7.0 : f64
  memref.store %seven, %a[] : memref<f64>
  %x = memref.load %b[] : memref<f64>
  return %x : f64
}
func.func private @forward(%a: memref<f64>, %b: memref<f64>) -> f64 {
  %x = call @write_read(%a, %b) : (memref<f64>, memref<f64>) -> f64
  return %x : f64
}
func.func @twice() -> f64 {
  %m = memref.alloca() : memref<f64>
  %x = call @forward(%m, %m) : (memref<f64>, memref<f64>) -> f64
  return %x : f64
}

// Nor for a callee that frees its argument.
// RUN: dtype-opt %s --dtype-change-type="from=f64 to=f32 skip=consume" | FileCheck %s --check-prefix=FREED
// FREED-LABEL: @freed
// FREED-NEXT: memref.alloc() : memref<f64>
// FREED-NEXT: call @consume
func.func private @consume(%m: memref<f64>) {
  memref.dealloc %m : memref<f64>
  return
}
func.func @freed() {
  %m = memref.alloc() : memref<f64>
  call @consume(%m) : (memref<f64>) -> ()
  return
}
