// Each implicit load, cast and broadcast becomes an op, and a second run, under
// any lattice, finds nothing to do.

// RUN: dtype-opt %s --dtype-promote -o %t
// RUN: FileCheck %s < %t
// RUN: dtype-opt %t --dtype-promote="lattice=torch strict" | diff - %t

!u = !dtype.unknown

// CHECK-LABEL: @scalar_meets_vector
// CHECK-NEXT: %[[A:.*]] = dtype.cast %arg0 : !dtype.vector<4xi8> to !dtype.vector<4xi16>
// CHECK-NEXT: %[[L:.*]] = dtype.load %arg1 : (!dtype.ptr<u8, local>) -> !dtype.scalar<u8>
// CHECK-NEXT: %[[C:.*]] = dtype.cast %[[L]] : !dtype.scalar<u8> to !dtype.scalar<i16>
// CHECK-NEXT: %[[B:.*]] = dtype.construct %[[C]] : (!dtype.scalar<i16>) -> !dtype.vector<4xi16>
// CHECK-NEXT: %[[S:.*]] = dtype.add %[[A]], %[[B]] : {{.*}} -> !dtype.vector<4xi16>
// CHECK-NEXT: dtype.cast %[[S]] : !dtype.vector<4xi16> to vector<4xf32>
func.func @scalar_meets_vector(%a: !dtype.vector<4xi8>, %p: !dtype.ptr<u8, local>) {
  %0 = dtype.add %a, %p : (!dtype.vector<4xi8>, !dtype.ptr<u8, local>) -> vector<4xf32>
  return
}

// CHECK-LABEL: @casts_carry_no_flags
// CHECK-NEXT: dtype.cast %arg0 : ui8 to f16
// CHECK-NEXT: dtype.mul %{{.*}}, %arg1 fastmath<contract> : (f16, f16) -> f16
func.func @casts_carry_no_flags(%a: ui8, %b: f16) {
  %0 = dtype.mul %a, %b fastmath<contract> : (ui8, f16) -> !u
  return
}

// CHECK-LABEL: @tensors_keep_their_shapes
// CHECK-NEXT: dtype.cast %arg0 : tensor<?x1xi8> to tensor<?x1xf32>
// CHECK-NEXT: dtype.select {{.*}} : (i1, tensor<?x1xf32>, tensor<3xf32>) -> tensor<?x3xf32>
func.func @tensors_keep_their_shapes(%a: tensor<?x1xi8>, %b: tensor<3xf32>, %c: i1) {
  %0 = dtype.select %c, %a, %b : (i1, tensor<?x1xi8>, tensor<3xf32>) -> !u
  return
}

// CHECK-LABEL: @first_image_wins
// CHECK: dtype.mul {{.*}} : (!dtype.vector<4xf32>, !dtype.image<2x2xf16>) -> !dtype.image<2x2xf16>
// CHECK-NEXT: dtype.add {{.*}} -> !dtype.image<2x2xf32>
func.func @first_image_wins(%s: f64, %a: !dtype.image<2x2xf16>, %b: !dtype.image<2x2xf32>) {
  %0 = dtype.mul %s, %a : (f64, !dtype.image<2x2xf16>) -> !u
  %1 = dtype.add %b, %0 : (!dtype.image<2x2xf32>, !u) -> !u
  return
}

// CHECK-LABEL: @integers_compare_exactly
// CHECK: dtype.cmp lt, {{.*}} : (i64, i64) -> i1
// CHECK: dtype.cmp lt, {{.*}} : (i64, ui64) -> i1
func.func @integers_compare_exactly(%a: i8, %b: ui32, %c: ui64) {
  %0 = dtype.cmp lt, %a, %b : (i8, ui32) -> !u
  %1 = dtype.cmp lt, %a, %c : (i8, ui64) -> !u
  return
}

// CHECK-LABEL: @accumulators
// CHECK-NEXT: dtype.reduce add, %arg0 : (tensor<8xbf16>) -> f32
// CHECK-NEXT: dtype.cast %{{.*}} : f32 to bf16
// CHECK-NEXT: dtype.reduce max, %arg0 : (tensor<8xbf16>) -> bf16
// CHECK-NEXT: dtype.matmul %arg1, %arg1 : {{.*}} -> tensor<2x2xui32>
func.func @accumulators(%a: tensor<8xbf16>, %b: tensor<2x2xui8>) {
  %0 = dtype.reduce add, %a : (tensor<8xbf16>) -> bf16
  %1 = dtype.reduce max, %a : (tensor<8xbf16>) -> !u
  %2 = dtype.matmul %b, %b : (tensor<2x2xui8>, tensor<2x2xui8>) -> !u
  return
}

// CHECK-LABEL: @store
// CHECK-NEXT: dtype.cast %arg0 : f64 to f16
// CHECK-NEXT: dtype.construct
// CHECK-NEXT: dtype.store {{.*}} : (!dtype.vector<2xf16>, !dtype.ptr<2xf16, global>) -> ()
func.func @store(%x: f64, %p: !dtype.ptr<2xf16, global>) {
  dtype.store %x, %p : (f64, !dtype.ptr<2xf16, global>) -> ()
  return
}
