!T = tensor<?xf32>

func.func @overwrite(%a: !T) -> !T attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9.0 : f32
  %r = tensor.insert %nine into %a[%c0] : !T
  return %r : !T
}

// An argument, a constant, and one value twice.
func.func @aliases(%a: !T) -> (!T, !T, !T, !T) attributes {llvm.emit_c_interface} {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %constant = tensor.cast %ones : tensor<4xf32> to !T
  %twice = arith.addf %a, %a : !T
  return %a, %constant, %twice, %twice : !T, !T, !T, !T
}

func.func private @add(%a: !T, %b: !T) -> !T {
  %r = arith.addf %a, %b : !T
  return %r : !T
}

func.func @loop(%a: !T) -> !T attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %r = scf.for %i = %c0 to %c99 step %c1 iter_args(%sum = %a) -> !T {
    %next = func.call @add(%sum, %a) : (!T, !T) -> !T
    scf.yield %next : !T
  }
  return %r : !T
}

func.func @branches(%a: !T) -> !T attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c9 = arith.constant 9 : i32
  cf.br ^head(%c0, %a : i32, !T)
^head(%i: i32, %sum: !T):
  %done = arith.cmpi eq, %i, %c9 : i32
  cf.cond_br %done, ^exit, ^body
^body:
  %j = arith.addi %i, %c1 : i32
  %next = arith.addf %sum, %a : !T
  cf.br ^head(%j, %next : i32, !T)
^exit:
  return %sum : !T
}

func.func @slice(%a: !T) -> !T attributes {llvm.emit_c_interface} {
  %negative = arith.negf %a : !T
  %odd = tensor.extract_slice %negative[1] [2] [2] : !T to tensor<2xf32>
  %r = tensor.cast %odd : tensor<2xf32> to !T
  return %r : !T
}

// The program's own buffers: one that it frees, and one that nobody may.
memref.global "private" @table : memref<4xf32> = dense<10.0>

func.func private @get_table() -> memref<4xf32> {
  %table = memref.get_global @table : memref<4xf32>
  return %table : memref<4xf32>
}

func.func private @copy(%from: memref<4xf32>) -> memref<4xf32> {
  %to = memref.alloc() : memref<4xf32>
  memref.copy %from, %to : memref<4xf32> to memref<4xf32>
  return %to : memref<4xf32>
}

func.func @mixed(%a: !T) -> memref<?xf32> attributes {llvm.emit_c_interface} {
  %table = call @get_table() : () -> memref<4xf32>
  %own = call @copy(%table) : (memref<4xf32>) -> memref<4xf32>
  %tens = bufferization.to_tensor %own restrict : memref<4xf32> to tensor<4xf32>
  %b = tensor.cast %tens : tensor<4xf32> to !T
  %sum = call @add(%a, %b) : (!T, !T) -> !T
  memref.dealloc %own : memref<4xf32>
  %r = bufferization.to_buffer %sum : !T to memref<?xf32>
  return %r : memref<?xf32>
}

// Would need 4 GB of stack if each round took its own.
func.func @stack(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %one) -> f32 {
    %scratch = memref.alloca() : memref<1024xf32>
    memref.store %sum, %scratch[%c1] : memref<1024xf32>
    %x = memref.load %scratch[%c1] : memref<1024xf32>
    %next = arith.addf %x, %one : f32
    scf.yield %next : f32
  }
  return %r : f32
}
