// RUN: dtype-opt %s --dtype-expand-floats --split-input-file --verify-diagnostics
// RUN: echo | not dtype-opt --dtype-expand-floats=features=+avx2,f16c 2>&1 | FileCheck %s
// RUN: echo | not dtype-opt --dtype-lower-to-llvm=features=+avx2,f16c 2>&1 | FileCheck %s
// CHECK: error: 'f16c' in option 'features' is not of the form +name or -name

func.func @powers(%x: f32) -> f8E8M0FNU {
  // expected-error @+1 {{cannot expand 'arith.truncf' on f8E8M0FNU}}
  %y = arith.truncf %x : f32 to f8E8M0FNU
  return %y : f8E8M0FNU
}

// -----

func.func @long(%x: i256) -> bf16 {
  // expected-error @+1 {{cannot expand 'arith.sitofp' on i256}}
  %y = arith.sitofp %x : i256 to bf16
  return %y : bf16
}

// -----

func.func @unranked(%x: tensor<*xbf16>) -> tensor<*xbf16> {
  // expected-error @+1 {{cannot expand 'arith.addf' on tensor<*xbf16>}}
  %y = arith.addf %x, %x : tensor<*xbf16>
  return %y : tensor<*xbf16>
}

// -----

func.func @scaled(%x: f8E5M2, %scale: f32) -> f32 {
  // expected-error @+1 {{cannot expand 'arith.scaling_extf'}}
  %y = arith.scaling_extf %x, %scale : f8E5M2, f32 to f32
  return %y : f32
}

// -----

func.func @extended(%x: f128) -> f80 {
  // expected-error @+1 {{cannot honour a rounding mode for f80}}
  %y = arith.truncf %x upward : f128 to f80
  return %y : f80
}
