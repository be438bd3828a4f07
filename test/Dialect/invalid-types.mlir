// RUN: dtype-opt %s --split-input-file --verify-diagnostics

// expected-error @+2 {{failed to parse Dtype_ScalarType parameter 'kind'}}
// expected-error @+1 {{unknown kind 'f33'; the kinds are: bool, i8, u8}}
func.func private @f(!dtype.scalar<f33>)

// -----

// expected-error @+2 {{failed to parse Dtype_PointerType parameter 'space'}}
// expected-error @+1 {{unknown address space 'shared'; the spaces are: global, local, register}}
func.func private @f(!dtype.ptr<f32, shared>)

// -----

// expected-error @+1 {{a lane count must be from 1 to 4096, not 0}}
func.func private @f(!dtype.vector<0xf32>)

// -----

// expected-error @+1 {{a lane count must be from 1 to 4096, not 4097}}
func.func private @f(!dtype.vector<4097xi8>)

// -----

// expected-error @+1 {{expected one lane count, not 2}}
func.func private @f(!dtype.vector<2x2xf32>)

// -----

// expected-error @+1 {{expected one lane count, not 0}}
func.func private @f(!dtype.vector<f32>)

// -----

// expected-error @+1 {{expected static shape}}
func.func private @f(!dtype.vector<?xf32>)

// -----

// expected-error @+1 {{a vector cannot hold void}}
func.func private @f(!dtype.vector<2xvoid>)

// -----

// expected-error @+1 {{a matrix holds floats, not i32}}
func.func private @f(!dtype.matrix<2x2xi32>)

// -----

// expected-error @+1 {{expected two sizes, not 1}}
func.func private @f(!dtype.matrix<4xf32>)

// -----

// expected-error @+1 {{a side of a matrix must be from 1 to 64, not 65}}
func.func private @f(!dtype.matrix<2x65xf32>)

// -----

// expected-error @+1 {{an image holds f16 or f32, not bf16}}
func.func private @f(!dtype.image<2x2xbf16>)

// -----

// expected-error @+1 {{a side of an image must be from 1 to 65536, not 65537}}
func.func private @f(!dtype.image<65537x1xf32>)

// -----

// expected-error @+1 {{expected two sizes, not 17}}
func.func private @f(!dtype.image<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>)

// -----

// expected-error @+1 {{a length must be from 1 to 1099511627776, not -1}}
func.func private @f(!dtype.ptr<f32, global, -1>)

// -----

// expected-error @+1 {{a lane count must be from 1 to 4096, not 0}}
func.func private @f(!dtype.ptr<f32, global, 4, 0>)

// -----

// expected-error @+1 {{a pointer with several lanes must point to numbers}}
func.func private @f(!dtype.ptr<4xf32, global, ?, 2>)
