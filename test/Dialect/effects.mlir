// Upstream's transformations see what each op does to memory.

// RUN: dtype-opt %s --inline --loop-invariant-code-motion --cse | FileCheck %s

!ptr = !dtype.ptr<f32, global>
!image = !dtype.image<2x2xf32>

// CHECK-LABEL: @implicit_load
// CHECK-NEXT: %[[A:.*]] = dtype.neg
// CHECK-NEXT: dtype.store %[[A]]
// CHECK-NEXT: %[[B:.*]] = dtype.neg
// CHECK-NEXT: return %[[A]], %[[B]]
func.func @implicit_load(%p: !ptr) -> (f32, f32) {
  %unused = dtype.load %p : (!ptr) -> f32
  %a = dtype.neg %p : (!ptr) -> f32
  %same = dtype.neg %p : (!ptr) -> f32
  dtype.store %a, %p : (f32, !ptr) -> ()
  %b = dtype.neg %p : (!ptr) -> f32
  return %same, %b : f32, f32
}

// CHECK-LABEL: @each_image_is_new
// CHECK-COUNT-2: dtype.neg
// CHECK-NEXT: return
func.func @each_image_is_new(%i: !image) -> (!image, !image) {
  %a = dtype.neg %i : (!image) -> !image
  %b = dtype.neg %i : (!image) -> !image
  %unused = dtype.alloc : () -> !image
  return %a, %b : !image, !image
}

func.func private @quotient(%x: i32, %y: i8) -> f32 {
  %0 = dtype.div %x, %y : (i32, i8) -> f32
  return %0 : f32
}

// CHECK-LABEL: @inline_and_hoist
// CHECK: dtype.div
// CHECK-NEXT: scf.for
// CHECK-NEXT: dtype.add
// CHECK-NEXT: dtype.store
func.func @inline_and_hoist(%p: !ptr, %x: i32, %y: i8, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %q = func.call @quotient(%x, %y) : (i32, i8) -> f32
    %sum = dtype.add %p, %q : (!ptr, f32) -> f32
    dtype.store %sum, %p[%i] : (f32, !ptr, index) -> ()
  }
  return
}
