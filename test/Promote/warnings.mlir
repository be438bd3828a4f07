// Integers that meet in a float kind that no operand has draw a warning.

// RUN: dtype-opt %s --dtype-promote=lattice=numpy --verify-diagnostics

func.func @f(%c: i1, %a: i16, %b: i64, %h: f16, %x: f32) {
  // expected-warning-re @+1 {{the numpy lattice promotes i16 and f16 to f32, a float kind that no operand has{{$}}}}
  %0 = dtype.add %a, %h : (i16, f16) -> !dtype.unknown
  // expected-warning @+1 {{promotes i16 and f16 to f32}}
  %1 = dtype.pow %a, %h : (i16, f16) -> !dtype.unknown
  %2 = dtype.add %a, %x : (i16, f32) -> !dtype.unknown

  // A math op asks for a float, so only a loss is a surprise.
  %3 = dtype.sqrt %a : (i16) -> !dtype.unknown
  // expected-warning @+1 {{promotes i64 to f64, a float kind that no operand has and that can lose values}}
  %4 = dtype.sqrt %b : (i64) -> !dtype.unknown

  %left = dtype.cast %a : i16 to !dtype.unknown
  %right = dtype.cast %h : f16 to !dtype.unknown
  // expected-warning @+1 {{promotes i16 and f16 to f32}}
  %5 = arith.select %c, %left, %right : !dtype.unknown
  return
}
