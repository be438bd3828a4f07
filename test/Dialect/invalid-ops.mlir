// RUN: dtype-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i7) {
  // expected-error @+1 {{operand #0 must be a dtype type, or a builtin type of a dtype kind}}
  %0 = dtype.neg %a : (i7) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: tensor<*xf32>) {
  // expected-error @+1 {{operand #0 must be a dtype type, or a builtin type of a dtype kind}}
  %0 = dtype.neg %a : (tensor<*xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: vector<[4]xf32>) {
  // expected-error @+1 {{operand #0 must be a dtype type, or a builtin type of a dtype kind}}
  %0 = dtype.neg %a : (vector<[4]xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.ptr<void, global>) {
  // expected-error @+1 {{operand #0 must be of a kind other than void}}
  %0 = dtype.load %a : (!dtype.ptr<void, global>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{operand #0 must be a scalar, vector, matrix, tensor or pointer}}
  %0 = dtype.neg %a : (memref<4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.image<2x2xf32>) {
  // expected-error @+1 {{operand #0 must be a scalar, vector, matrix, tensor or pointer}}
  %0 = dtype.reduce add, %a : (!dtype.image<2x2xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: i8, %b: f32, %c: f32) {
  // expected-error @+1 {{operand #0 must be of kind bool}}
  %0 = dtype.select %a, %b, %c : (i8, f32, f32) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.image<2x2xf32>) {
  // expected-error @+1 {{operand #0 must be a pointer}}
  %0 = dtype.load %a : (!dtype.image<2x2xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.ptr<f32, global>, %b: i32, %c: i32) {
  // expected-error @+1 {{operand #0 must be an image}}
  %0 = dtype.image_read %a[%b, %c] : (!dtype.ptr<f32, global>, i32, i32) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.ptr<f32, global>, %b: f32) {
  // expected-error @+1 {{operand #1 must be an integer, or one for each pointer lane}}
  %0 = dtype.load %a[%b] : (!dtype.ptr<f32, global>, f32) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.ptr<f32, global, ?, 4>, %b: vector<2xi32>) {
  // expected-error @+1 {{operand #1 must be an integer, or one for each pointer lane}}
  %0 = dtype.load %a[%b] : (!dtype.ptr<f32, global, ?, 4>, vector<2xi32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{cannot give void}}
  %0 = dtype.neg %a : (f32) -> !dtype.scalar<void>
  return
}

// -----

func.func @f(%a: !dtype.vector<4xf32>) {
  // expected-error @+1 {{gives a vector of 4, but declares a scalar}}
  %0 = dtype.neg %a : (!dtype.vector<4xf32>) -> f32
  return
}

// -----

func.func @f(%a: !dtype.ptr<f32, global>) {
  // expected-error @+1 {{gives a scalar, but declares a pointer}}
  %0 = dtype.neg %a : (!dtype.ptr<f32, global>) -> !dtype.ptr<f32, global>
  return
}

// -----

func.func @f(%a: !dtype.vector<4xf32>, %b: !dtype.vector<1xf32>) {
  // expected-error @+1 {{cannot combine a vector of 4 with a vector of 1}}
  %0 = dtype.add %a, %b : (!dtype.vector<4xf32>, !dtype.vector<1xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.matrix<3x4xf32>, %b: !dtype.vector<4xf32>) {
  // expected-error @+1 {{cannot combine a matrix of 3x4 with a vector of 4}}
  %0 = dtype.mul %a, %b : (!dtype.matrix<3x4xf32>, !dtype.vector<4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: tensor<?x2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{cannot combine a tensor of ?x2 with a tensor of 3}}
  %0 = dtype.add %a, %b : (tensor<?x2xf32>, tensor<3xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: !dtype.vector<4xf32>) {
  // expected-error @+1 {{cannot combine a tensor of 4 with a vector of 4}}
  %0 = dtype.add %a, %b : (tensor<4xf32>, !dtype.vector<4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.image<2x2xf32>, %b: !dtype.image<2x3xf32>) {
  // expected-error @+1 {{cannot combine an image of 2x2 with an image of 2x3}}
  %0 = dtype.add %a, %b : (!dtype.image<2x2xf32>, !dtype.image<2x3xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.image<2x2xf32>, %b: vector<3xf32>) {
  // expected-error @+1 {{cannot combine an image of 2x2 with a vector of 3}}
  %0 = dtype.add %a, %b : (!dtype.image<2x2xf32>, vector<3xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.image<2x2xf32>, %b: f32) {
  // expected-error @+1 {{cannot compare images: no image holds bool}}
  %0 = dtype.cmp eq, %a, %b : (!dtype.image<2x2xf32>, f32) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.matrix<3x4xf32>) {
  // expected-error @+1 {{cannot cast a matrix of 3x4 to a matrix of 4x3: the shapes must be the same}}
  %0 = dtype.cast %a : !dtype.matrix<3x4xf32> to !dtype.matrix<4x3xf16>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{cannot cast to or from void}}
  %0 = dtype.cast %a : f32 to !dtype.scalar<void>
  return
}

// -----

func.func @f(%a: !dtype.ptr<f32, global>) {
  // expected-error @+1 {{cannot view a pointer as a pointer: a view keeps the elements, the sizes and the address space}}
  %0 = dtype.cast %a : !dtype.ptr<f32, global> to !dtype.ptr<f16, global>
  return
}

// -----

func.func @f(%a: !dtype.ptr<f32, global>) {
  // expected-error @+1 {{cannot view a pointer as a pointer}}
  %0 = dtype.cast %a : !dtype.ptr<f32, global> to !dtype.ptr<f32, local>
  return
}

// -----

func.func @f(%a: memref<2x2x3xf32>) {
  // expected-error @+1 {{cannot view a memref of 2x2x3 as an image of 2x2}}
  %0 = dtype.cast %a : memref<2x2x3xf32> to !dtype.image<2x2xf32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{must give a scalar, vector, matrix or tensor}}
  %0 = dtype.bitcast %a : f32 to !dtype.unknown
  return
}

// -----

func.func @f(%a: i1) {
  // expected-error @+1 {{cannot reinterpret bool, whose bits are not defined}}
  %0 = dtype.bitcast %a : i1 to i8
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{cannot reinterpret 32 bits as 16}}
  %0 = dtype.bitcast %a : f32 to i16
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{cannot reinterpret a tensor of 2 as a tensor of 4}}
  %0 = dtype.bitcast %a : tensor<2xf32> to tensor<4xf16>
  return
}

// -----

func.func @f(%a: !dtype.matrix<3x4xf32>) {
  // expected-error @+1 {{axes must ascend and lie below the rank, 2}}
  %0 = dtype.reduce add, %a axes [1, 0] : (!dtype.matrix<3x4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.vector<4xf32>) {
  // expected-error @+1 {{axes must ascend and lie below the rank, 1}}
  %0 = dtype.reduce add, %a axes [1] : (!dtype.vector<4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.vector<4xf32>) {
  // expected-error @+1 {{that is not empty}}
  %0 = dtype.reduce add, %a axes [] : (!dtype.vector<4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.matrix<3x4xf32>, %b: !dtype.vector<4xf32>) {
  // expected-error @+1 {{cannot multiply a matrix of 3x4 by a vector of 4}}
  %0 = dtype.matmul %a, %b : (!dtype.matrix<3x4xf32>, !dtype.vector<4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: tensor<2x3x4xf32>, %b: tensor<5x4x3xf32>) {
  // expected-error @+1 {{cannot multiply a tensor of 2x3x4 by a tensor of 5x4x3}}
  %0 = dtype.matmul %a, %b : (tensor<2x3x4xf32>, tensor<5x4x3xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.matrix<3x4xf32>, %b: vector<3x3xf32>) {
  // expected-error @+1 {{cannot multiply a matrix, which is indexed by column, and a vector that is indexed by row}}
  %0 = dtype.matmul %a, %b : (!dtype.matrix<3x4xf32>, vector<3x3xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs at least one operand}}
  %0 = dtype.construct : () -> !dtype.vector<4xf32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{must give a value of a static shape}}
  %0 = dtype.construct %a : (f32) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: !dtype.matrix<3x4xf32>) {
  // expected-error @+1 {{cannot use a matrix of 3x4 as a part}}
  %0 = dtype.construct %a : (!dtype.matrix<3x4xf32>) -> !dtype.matrix<3x4xf32>
  return
}

// -----

func.func @f(%a: f32, %b: !dtype.vector<4xf32>) {
  // expected-error @+1 {{operand #1 does not fit in its column}}
  %0 = dtype.construct %a, %b : (f32, !dtype.vector<4xf32>) -> !dtype.matrix<3x4xf32>
  return
}

// -----

func.func @f(%a: f32, %b: f32) {
  // expected-error @+1 {{has 2 elements for a vector of 4}}
  %0 = dtype.construct %a, %b : (f32, f32) -> !dtype.vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<100xf32>, %b: vector<100xf32>) {
  // expected-error @+1 {{a side of a matrix must be from 1 to 64, not 100}}
  %0 = dtype.construct %a, %b : (vector<100xf32>, vector<100xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.vector<4xf32>) {
  // expected-error @+1 {{has too many indices for a vector of 4}}
  %0 = dtype.extract %a[0, 0] : (!dtype.vector<4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f(%a: !dtype.matrix<3x4xf32>) {
  // expected-error @+1 {{index 3 lies outside a matrix of 3x4}}
  %0 = dtype.extract %a[3] : (!dtype.matrix<3x4xf32>) -> !dtype.unknown
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must give a pointer or an image}}
  %0 = dtype.alloc : () -> !dtype.vector<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs a length in its type or as its operand, but not both}}
  %0 = dtype.alloc : () -> !dtype.ptr<f32, global>
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @+1 {{needs a static length in the register space}}
  %0 = dtype.alloc %a : (index) -> !dtype.ptr<f32, register>
  return
}

// -----

func.func @f(%a: !dtype.vector<4xf32>, %b: !dtype.ptr<f32, global>) {
  // expected-error @+1 {{cannot cast a vector of 4 to a scalar}}
  dtype.store %a, %b : (!dtype.vector<4xf32>, !dtype.ptr<f32, global>) -> ()
  return
}

// -----

// expected-error @+1 {{the number does not fit in u8}}
%0 = dtype.constant 256 : !dtype.scalar<u8>

// -----

// expected-error @+1 {{the number does not fit in f16}}
%0 = dtype.constant 65520.0 : f16

// -----

// expected-error @+1 {{the number does not fit in f64}}
%0 = dtype.constant 1.0e999 : f64

// -----

// expected-error @+1 {{the number does not fit in f8E4M3FN}}
%0 = dtype.constant 464.00000000000000000001 : f8E4M3FN

// -----

// expected-error @+1 {{the number does not fit in f32}}
%0 = dtype.constant -1.0e99999999999999999999 : f32

// -----

// expected-error @+1 {{the number does not fit in f8E4M3FN}}
%0 = dtype.constant inf : f8E4M3FN

// -----

// expected-error @+1 {{the number does not fit in bf16}}
%0 = dtype.constant 0x10000 : bf16

// -----

// expected-error @+1 {{expected an integer for i32}}
%0 = dtype.constant 1.5 : i32

// -----

// expected-error @+1 {{the integer has more than 64 bits}}
%0 = dtype.constant 18446744073709551616 : ui64

// -----

// expected-error @+1 {{the numbers do not form a vector of 3}}
%0 = dtype.constant [1, 2] : !dtype.vector<3xi8>

// -----

// expected-error @+1 {{the numbers do not form a tensor of 2x2}}
%0 = dtype.constant [[1], [2, 3, 4]] : tensor<2x2xi8>

// -----

// expected-error @+1 {{a constant must be a value of a static shape}}
%0 = dtype.constant 1 : !dtype.unknown

// -----

// expected-error @+1 {{needs a number or dense elements of type 'ui8'}}
%0 = "dtype.constant"() <{value = 1 : i8}> : () -> !dtype.scalar<u8>

// -----

// expected-error @+1 {{must give a value of a static shape}}
%0 = "dtype.constant"() <{value = 1 : i8}> : () -> !dtype.ptr<i8, global>

// -----

// expected-error @+1 {{expected a number}}
%0 = dtype.constant --5 : i8

// -----

func.func @f(%a: memref<?xf32>) {
  // expected-error @+1 {{cannot saturate a view, which converts nothing}}
  %0 = dtype.cast saturate %a : memref<?xf32> to !dtype.ptr<f32, global>
  return
}
