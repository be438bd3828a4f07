// RUN: dtype-opt %s --dtype-lower-to-llvm | mlir-translate --mlir-to-llvmir | FileCheck %s

// CHECK-LABEL: define { ptr, ptr, i64, [1 x i64], [1 x i64] } @add(
// CHECK: call ptr @aligned_alloc
// CHECK: fadd float
// CHECK-LABEL: define void @_mlir_ciface_add(ptr %0, ptr %1, ptr %2)
func.func @add(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32>
    attributes {llvm.emit_c_interface} {
  %empty = tensor.empty() : tensor<8xf32>
  %sum = linalg.add ins(%a, %b : tensor<8xf32>, tensor<8xf32>)
                    outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  return %sum : tensor<8xf32>
}
