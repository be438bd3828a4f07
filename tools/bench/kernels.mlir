// The kernels of kernels.c. The suite defines the element !T, the accumulator
// !Sum and the fastmath #flags.

func.func @axpy(%x: memref<?x!T>, %y: memref<?x!T>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = arith.constant 0.75 : !T
  %n = memref.dim %x, %c0 : memref<?x!T>
  scf.for %i = %c0 to %n step %c1 {
    %xi = memref.load %x[%i] : memref<?x!T>
    %yi = memref.load %y[%i] : memref<?x!T>
    %scaled = arith.mulf %a, %xi {fastmath = #flags} : !T
    %sum = arith.addf %scaled, %yi {fastmath = #flags} : !T
    memref.store %sum, %y[%i] : memref<?x!T>
  }
  return
}

func.func @stencil(%x: memref<?x4000x!T>, %y: memref<?x4000x!T>) {
  %c0 = arith.constant 0 : index
  %quarter = arith.constant 0.25 : !T
  %n = memref.dim %x, %c0 : memref<?x4000x!T>
  affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
    affine.for %j = 1 to 3999 {
      %north = affine.load %x[%i - 1, %j] : memref<?x4000x!T>
      %south = affine.load %x[%i + 1, %j] : memref<?x4000x!T>
      %west = affine.load %x[%i, %j - 1] : memref<?x4000x!T>
      %east = affine.load %x[%i, %j + 1] : memref<?x4000x!T>
      %two = arith.addf %north, %south {fastmath = #flags} : !T
      %three = arith.addf %two, %west {fastmath = #flags} : !T
      %four = arith.addf %three, %east {fastmath = #flags} : !T
      %mean = arith.mulf %four, %quarter {fastmath = #flags} : !T
      affine.store %mean, %y[%i, %j] : memref<?x4000x!T>
    }
  }
  return
}

// Three ops on tensors, which the pipeline must fuse.
func.func @chain(%x: tensor<?x!T>, %y: tensor<?x!T>, %out: memref<?x!T>) {
  %sum = arith.addf %x, %y {fastmath = #flags} : tensor<?x!T>
  %product = arith.mulf %sum, %x {fastmath = #flags} : tensor<?x!T>
  %result = arith.subf %product, %y {fastmath = #flags} : tensor<?x!T>
  bufferization.materialize_in_destination %result in restrict writable %out
      : (tensor<?x!T>, memref<?x!T>) -> ()
  return
}

func.func @matmul(%a: memref<512x512x!T>, %b: memref<512x512x!T>,
                  %c: memref<512x512x!Sum>) {
  linalg.matmul ins(%a, %b : memref<512x512x!T>, memref<512x512x!T>)
                outs(%c : memref<512x512x!Sum>)
  return
}

func.func @sum(%x: memref<?x!T>, %total: memref<!Sum>) {
  linalg.reduce ins(%x : memref<?x!T>) outs(%total : memref<!Sum>) dimensions = [0]
    (%term: !T, %partial: !Sum) {
      %wide = dtype.cast %term : !T to !Sum
      %next = arith.addf %partial, %wide : !Sum
      linalg.yield %next : !Sum
    }
  return
}
