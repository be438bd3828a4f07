// Unknown types are inferred through functions, branches and loops.

// RUN: dtype-opt %s --dtype-promote | FileCheck %s --implicit-check-not=unknown

// RUN: dtype-run %s -e growing_sum 3 100 0.5 | FileCheck %s --check-prefix=SUM
// SUM: f16 = 301.5
// RUN: dtype-run %s -e factorial 20 | FileCheck %s --check-prefix=FACTORIAL
// FACTORIAL: i64 = 2432902008176640000
// RUN: dtype-run %s -e parallel_sums 3 100 0.5 | FileCheck %s --check-prefix=PARALLEL
// PARALLEL: f32 = 101.5
// PARALLEL: i16 = 400
// RUN: dtype-run %s -e indirect 100 | FileCheck %s --check-prefix=INDIRECT
// INDIRECT: i16 = 200

!u = !dtype.unknown

// CHECK-LABEL: @caller(%arg0: i8, %arg1: ui8) -> (i16, f32)
// CHECK: call @square(%{{.*}}) : (i16) -> i16
func.func @caller(%a: i8, %b: ui8) -> (!u, f32) {
  %x = dtype.cast %a : i8 to !u
  %y = dtype.cast %b : ui8 to !u
  %0 = call @square(%x) : (!u) -> !u
  %1 = call @square(%y) : (!u) -> !u
  %2 = dtype.cast %1 : !u to f32
  return %0, %2 : !u, f32
}

// CHECK-LABEL: @square(%arg0: i16) -> i16
func.func private @square(%x: !u) -> !u {
  %0 = dtype.mul %x, %x : (!u, !u) -> !u
  return %0 : !u
}

// CHECK-LABEL: @factorial(%arg0: i64) -> i64
// CHECK: scf.if %{{.*}} -> (i64)
// CHECK-NEXT: dtype.cast %{{.*}} : i8 to i64
func.func @factorial(%n: i64) -> !u {
  %one = dtype.constant 1 : i8
  %done = dtype.cmp le, %n, %one : (i64, i8) -> i1
  %0 = scf.if %done -> !u {
    %1 = dtype.cast %one : i8 to !u
    scf.yield %1 : !u
  } else {
    %m = dtype.sub %n, %one : (i64, i8) -> i64
    %1 = func.call @factorial(%m) : (i64) -> !u
    %2 = dtype.mul %n, %1 : (i64, !u) -> !u
    scf.yield %2 : !u
  }
  return %0 : !u
}

// The first turn would add two i8, and the second an i8 to an f16.
// CHECK-LABEL: @growing_sum({{.*}}) -> f16
// CHECK: iter_args({{.*}}) -> (f16)
// CHECK-NOT: (i8, i8)
func.func @growing_sum(%n: index, %a: i8, %b: f16) -> !u {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = dtype.constant 0 : i8
  %start = dtype.cast %zero : i8 to !u
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> !u {
    %1 = dtype.add %sum, %a : (!u, i8) -> !u
    %2 = dtype.add %1, %b : (!u, f16) -> !u
    scf.yield %2 : !u
  }
  return %0 : !u
}

// A loop that is known to turn once, or never, still needs one type throughout.
// CHECK-LABEL: @known_trips({{.*}}) -> (f32, f32, f32, f32)
func.func @known_trips(%a: i8, %b: f32) -> (!u, !u, !u, !u) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = dtype.cast %a : i8 to !u
  %next = dtype.cast %b : f32 to !u
  %0 = scf.for %i = %c0 to %c1 step %c1 iter_args(%x = %start) -> !u {
    scf.yield %next : !u
  }
  %1 = scf.for %i = %c0 to %c0 step %c1 iter_args(%x = %start) -> !u {
    scf.yield %next : !u
  }
  %2 = affine.for %i = 0 to 1 iter_args(%x = %start) -> !u {
    affine.yield %next : !u
  }
  %3 = affine.for %i = 0 to 0 iter_args(%x = %start) -> !u {
    affine.yield %next : !u
  }
  return %0, %1, %2, %3 : !u, !u, !u, !u
}

// The type moves one place with each turn, and a scalar grows lanes.
// CHECK-LABEL: @while({{.*}}) -> vector<2xf32>
// CHECK: scf.while ({{.*}}) : (vector<2xf32>, vector<2xf32>) -> (vector<2xf32>, vector<2xf32>)
func.func @while(%go: i1, %a: i8, %v: vector<2xf32>) -> !u {
  %start = dtype.cast %a : i8 to !u
  %0:2 = scf.while (%x = %start, %y = %start) : (!u, !u) -> (!u, !u) {
    scf.condition(%go) %x, %y : !u, !u
  } do {
  ^bb0(%x: !u, %y: !u):
    %1 = dtype.add %y, %v : (!u, vector<2xf32>) -> !u
    scf.yield %y, %1 : !u, !u
  }
  return %0#0 : !u
}

// Joined in pairs, these three would give f32.
// CHECK-LABEL: @all_at_once({{.*}}) -> bf16
func.func @all_at_once(%which: i32, %a: f8E4M3FN, %b: f8E5M2, %c: bf16) -> !u {
  %x = dtype.cast %a : f8E4M3FN to !u
  %y = dtype.cast %b : f8E5M2 to !u
  %z = dtype.cast %c : bf16 to !u
  cf.switch %which : i32, [default: ^end(%x : !u), 0: ^end(%y : !u), 1: ^end(%z : !u)]
^end(%result: !u):
  return %result : !u
}

// CHECK-LABEL: @sizes_that_differ({{.*}}) -> tensor<?x2xf32>
func.func @sizes_that_differ(%c: i1, %a: tensor<1x2xf32>, %b: tensor<3x2xi8>) -> !u {
  %x = dtype.cast %a : tensor<1x2xf32> to !u
  %y = dtype.cast %b : tensor<3x2xi8> to !u
  %0 = arith.select %c, %x, %y : !u
  return %0 : !u
}

// CHECK-LABEL: @pointers({{.*}}) -> (!dtype.ptr<f16, global>, !dtype.scalar<f32>)
func.func @pointers(%c: i1, %p: !dtype.ptr<f16, global>, %q: !dtype.ptr<f32, global>) -> (!u, !u) {
  %x = dtype.cast %p : !dtype.ptr<f16, global> to !u
  %y = dtype.cast %q : !dtype.ptr<f32, global> to !u
  %0:2 = scf.if %c -> (!u, !u) {
    scf.yield %x, %x : !u, !u
  } else {
    scf.yield %x, %y : !u, !u
  }
  return %0#0, %0#1 : !u, !u
}

// CHECK-LABEL: @parallel_sums({{.*}}) -> (f32, i16)
func.func @parallel_sums(%n: index, %a: i8, %b: f32) -> (!u, !u) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = dtype.cast %a : i8 to !u
  %0:2 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%start, %start) -> (!u, !u) {
    %term = dtype.cast %b : f32 to !u
    scf.reduce(%term, %start : !u, !u) {
    ^bb0(%x: !u, %y: !u):
      %sum = dtype.add %x, %y : (!u, !u) -> !u
      scf.reduce.return %sum : !u
    }, {
    ^bb0(%x: !u, %y: !u):
      %zero = dtype.constant 0 : ui8
      %sum = dtype.add %x, %y : (!u, !u) -> !u
      %wider = dtype.add %sum, %zero : (!u, ui8) -> !u
      scf.reduce.return %wider : !u
    }
  }
  return %0#0, %0#1 : !u, !u
}

// CHECK-LABEL: @indirect(%arg0: i8) -> i16
// CHECK: constant @twice : (i8) -> i16
func.func @indirect(%a: i8) -> !u {
  %callee = func.constant @twice : (!u) -> !u
  %x = dtype.cast %a : i8 to !u
  %0 = func.call_indirect %callee(%x) : (!u) -> !u
  return %0 : !u
}

// CHECK-LABEL: @twice(%arg0: i8) -> i16
func.func private @twice(%x: !u) -> !u {
  %two = dtype.constant 2 : ui8
  %0 = dtype.mul %x, %two : (!u, ui8) -> !u
  return %0 : !u
}
