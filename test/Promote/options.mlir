// The lattice decides which float integers become.

// RUN: dtype-opt %s --dtype-promote | FileCheck %s -DSMALL=f32 -DLARGE=f32
// RUN: dtype-opt %s --dtype-promote=lattice=torch | FileCheck %s -DSMALL=f32 -DLARGE=f32
// RUN: dtype-opt %s --dtype-promote=lattice=jax | FileCheck %s -DSMALL=f32 -DLARGE=f64
// RUN: dtype-opt %s --dtype-promote=lattice=numpy | FileCheck %s -DSMALL=f16 -DLARGE=f64
// CHECK: -> ([[SMALL]], [[LARGE]])

// RUN: not dtype-opt %s --dtype-promote=lattice=lossless 2>&1 | FileCheck %s --check-prefix=FLOAT
// FLOAT: error: the lossless lattice has no float type for i64

// RUN: not dtype-opt %s --dtype-promote="lattice=c strict=maybe" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// OPTION: unknown value 'c' for option 'lattice'; the choices are: svod, jax, numpy, torch, lossless
// OPTION: unknown value 'maybe' for option 'strict'

// RUN: not dtype-opt %s --pass-pipeline="builtin.module(func.func(dtype-promote))" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED
// NESTED: error: cannot infer a signature apart from its callers; run the pass on the module

func.func @f(%a: i8, %b: ui8, %c: i64) -> (!dtype.unknown, !dtype.unknown) {
  %0 = dtype.pow %a, %b : (i8, ui8) -> !dtype.unknown
  %1 = dtype.exp %c : (i64) -> !dtype.unknown
  return %0, %1 : !dtype.unknown, !dtype.unknown
}
