// RUN: dtype-opt %s --dtype-promote="strict=true" --verify-diagnostics

func.func @f(%a: i8, %b: i32, %h: f16, %v: vector<4xf16>, %p: !dtype.ptr<f16, global>, %c: i1) {
  %0 = dtype.add %a, %h : (i8, f16) -> f32
  %1 = dtype.cast %b : i32 to f16
  %2 = dtype.reduce add, %v : (vector<4xf16>) -> f16
  // expected-error @+1 {{the implicit cast from i32 to f16 can lose values (svod lattice, strict)}}
  %3 = dtype.add %b, %h : (i32, f16) -> !dtype.unknown
  // expected-error @+1 {{the implicit cast from i32 to i8 can lose values}}
  %4 = dtype.add %a, %b : (i8, i32) -> i8
  // expected-error @+1 {{the implicit cast from f32 to f16 can lose values}}
  dtype.store %0, %p : (f32, !dtype.ptr<f16, global>) -> ()
  %x = dtype.cast %b : i32 to !dtype.unknown
  %y = dtype.cast %0 : f32 to !dtype.unknown
  // expected-error @+1 {{the implicit cast from i32 to f32 can lose values}}
  %5 = arith.select %c, %x, %y : !dtype.unknown
  return
}
