// RUN: dtype-opt %s --dtype-promote=lattice=jax --split-input-file --verify-diagnostics

func.func @refused(%a: !dtype.vector<2xf8E5M2>, %b: f32, %i: index) {
  // expected-error @+1 {{the jax lattice has no common type for !dtype.vector<2xf8E5M2> and f32}}
  %0 = dtype.add %a, %b : (!dtype.vector<2xf8E5M2>, f32) -> !dtype.unknown
  // What depends on a refusal draws no second message.
  %1 = dtype.neg %0 : (!dtype.unknown) -> !dtype.unknown
  // expected-error @+1 {{the jax lattice has no common type for f32 and index}}
  %2 = dtype.mul %b, %i : (f32, index) -> f32
  return
}

// -----

func.func @refused_at_a_junction(%c: i1, %a: f8E5M2, %b: f16) {
  %x = dtype.cast %a : f8E5M2 to !dtype.unknown
  %y = dtype.cast %b : f16 to !dtype.unknown
  // expected-error @+1 {{the jax lattice has no common type for f8E5M2 and f16}}
  %0 = arith.select %c, %x, %y : !dtype.unknown
  return
}

// -----

func.func @lanes(%c: i1, %a: vector<2xf32>, %b: vector<3xf32>) {
  %x = dtype.neg %a : (vector<2xf32>) -> !dtype.unknown
  %y = dtype.neg %b : (vector<3xf32>) -> !dtype.unknown
  // expected-error @+1 {{'dtype.add' op cannot combine a vector of 2 with a vector of 3}}
  %0 = dtype.add %x, %y : (!dtype.unknown, !dtype.unknown) -> !dtype.unknown
  // expected-error @+1 {{the values that flow here share no type: cannot combine a vector of 2 with a vector of 3}}
  %1 = arith.select %c, %x, %y : !dtype.unknown
  return
}

// -----

func.func @no_size_to_fill(%c: i1, %a: f32, %b: tensor<?xf32>) {
  %x = dtype.cast %a : f32 to !dtype.unknown
  %y = dtype.cast %b : tensor<?xf32> to !dtype.unknown
  // expected-error @+1 {{share no type: cannot cast a scalar to a tensor of ?}}
  %0 = arith.select %c, %x, %y : !dtype.unknown
  return
}

// -----

// expected-error @+1 {{cannot infer an unknown type: no known type flows here}}
func.func @never_called(%x: !dtype.unknown) -> !dtype.unknown {
  %0 = dtype.neg %x : (!dtype.unknown) -> !dtype.unknown
  return %0 : !dtype.unknown
}

// -----

// expected-error @+1 {{cannot infer an unknown type}}
func.func private @external() -> !dtype.unknown

// -----

// expected-error @+1 {{cannot infer an unknown type}}
func.func @endless() -> !dtype.unknown {
  %0 = call @endless() : () -> !dtype.unknown
  return %0 : !dtype.unknown
}

// -----

func.func @surprise(%a: i64, %b: ui64, %c: f16, %d: i8) {
  // expected-warning @+1 {{the jax lattice promotes i64 and ui64 to f64, a float kind that no operand has and that can lose values}}
  %0 = dtype.add %a, %b : (i64, ui64) -> !dtype.unknown
  %1 = dtype.add %a, %c : (i64, f16) -> !dtype.unknown
  %2 = dtype.sqrt %d : (i8) -> !dtype.unknown
  %3 = dtype.cmp eq, %a, %b : (i64, ui64) -> !dtype.unknown
  return
}

// -----

func.func private @keep((i8) -> !dtype.unknown)

func.func @taken_by_address(%a: i8) -> !dtype.unknown {
  %f = func.constant @taken_by_address : (i8) -> !dtype.unknown
  // expected-error @+1 {{operand type mismatch}}
  func.call @keep(%f) : ((i8) -> !dtype.unknown) -> ()
  %0 = dtype.neg %a : (i8) -> !dtype.unknown
  return %0 : !dtype.unknown
}
