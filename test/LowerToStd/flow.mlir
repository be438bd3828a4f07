// A tensor may change its size in a loop, and a select may choose between sizes.

// DEFINE: %{canonical} = dtype-opt %s --dtype-promote --canonicalize --dtype-lower-to-std

!u = !dtype.unknown

// RUN: dtype-run %s -e sum [1,2,200] 2 | FileCheck %s --check-prefix=SUM
// RUN: %{canonical} --canonicalize | dtype-run - -e sum [1,2,200] 2 \
// RUN:   | FileCheck %s --check-prefix=SUM
// SUM: 3xi16 = [2, 4, 400]
// RUN: dtype-run %s -e sum [1,2,200] 0 | FileCheck %s --check-prefix=START
// START: 1xi16 = [0]
func.func @sum(%t: tensor<?xui8>, %n: index) -> !u {
  %zero = dtype.constant 0 : tensor<1xi8>
  %start = dtype.cast %zero : tensor<1xi8> to !u
  %0 = affine.for %i = 0 to %n iter_args(%x = %start) -> !u {
    %next = dtype.add %x, %t : (!u, tensor<?xui8>) -> !u
    affine.yield %next : !u
  }
  return %0 : !u
}

// RUN: dtype-run %s -e power 2 [1,2,3] 3 | FileCheck %s --check-prefix=POWER
// POWER: 3xu8 = [2, 16, 54]
func.func @power(%a: tensor<1xui8>, %t: tensor<?xui8>, %n: index) -> tensor<?xui8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = tensor.cast %a : tensor<1xui8> to tensor<?xui8>
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %start) -> tensor<?xui8> {
    %next = dtype.mul %x, %t : (tensor<?xui8>, tensor<?xui8>) -> tensor<?xui8>
    scf.yield %next : tensor<?xui8>
  }
  return %0 : tensor<?xui8>
}

// RUN: dtype-run %s -e choose true 7 [1,2,3] | FileCheck %s --check-prefix=SHORT
// SHORT: 1xf32 = [7]
// RUN: %{canonical} | dtype-run - -e choose false 7 [1,2,3] | FileCheck %s --check-prefix=LONG
// LONG: 3xf32 = [1, 2, 3]
func.func @choose(%c: i1, %a: tensor<1xf32>, %b: tensor<3xi8>) -> !u {
  %x = dtype.cast %a : tensor<1xf32> to !u
  %y = dtype.cast %b : tensor<3xi8> to !u
  %0 = arith.select %c, %x, %y : !u
  return %0 : !u
}
