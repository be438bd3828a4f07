// Each function leaves the sum of `%in` in `%out[0]`, in its own way.

#all = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>

func.func @scf_while(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 8192 : index
  %zero = arith.constant 0.0 : f32
  %r:2 = scf.while (%i = %c0, %s = %zero) : (index, f32) -> (index, f32) {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i, %s : index, f32
  } do {
  ^bb0(%i: index, %s: f32):
    %x = memref.load %in[%i] : memref<8192xf32>
    %t = arith.addf %s, %x : f32
    %j = arith.addi %i, %c1 : index
    scf.yield %j, %t : index, f32
  }
  affine.store %r#1, %out[0] : memref<2xf32>
  return
}

func.func @scf_parallel(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 8192 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> f32 {
    %x = memref.load %in[%i] : memref<8192xf32>
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }
  }
  affine.store %r, %out[0] : memref<2xf32>
  return
}

func.func @affine_parallel(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %r = affine.parallel (%i) = (0) to (8192) reduce ("addf") -> f32 {
    %x = affine.load %in[%i] : memref<8192xf32>
    affine.yield %x : f32
  }
  affine.store %r, %out[0] : memref<2xf32>
  return
}

func.func @vectors(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %v = affine.for %i = 0 to 8192 step 2 iter_args(%s = %zeros) -> vector<2xf32> {
    %x = vector.load %in[%i] : memref<8192xf32>, vector<2xf32>
    %t = arith.addf %s, %x : vector<2xf32>
    affine.yield %t : vector<2xf32>
  }
  %r = vector.reduction <add>, %v : vector<2xf32> into f32
  affine.store %r, %out[0] : memref<2xf32>
  return
}

// Under a condition, in a nest, unrolled, and with the address computed anew each time.
func.func @memory(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 128 step 2 {
      %x = affine.load %in[%i * 128 + %j] : memref<8192xf32>
      %positive = arith.cmpf oge, %x, %zero : f32
      scf.if %positive {
        %a = arith.constant 0 : index
        %b = arith.constant 0 : index
        %s = memref.load %out[%a] : memref<2xf32>
        %t = arith.addf %s, %x : f32
        memref.store %t, %out[%b] : memref<2xf32>
      }
      %c = arith.constant 0 : index
      %y = affine.load %in[%i * 128 + %j + 1] : memref<8192xf32>
      %u = memref.load %out[%c] : memref<2xf32>
      %v = arith.addf %u, %y : f32
      memref.store %v, %out[%c] : memref<2xf32>
    }
  }
  return
}

// Another store hits the same place once, and that must reset the sum.
func.func @shared_memory(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant 8192 : index
  affine.for %i = 0 to 16384 {
    %resets = arith.cmpi eq, %i, %half : index
    %target = arith.select %resets, %c0, %c1 : index
    memref.store %zero, %out[%target] : memref<2xf32>
    %x = affine.load %in[%i mod 8192] : memref<8192xf32>
    %s = affine.load %out[0] : memref<2xf32>
    %t = arith.addf %s, %x : f32
    affine.store %t, %out[0] : memref<2xf32>
  }
  return
}

func.func @vector_memory(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  affine.for %i = 0 to 8192 {
    %x = vector.load %in[%i] : memref<8192xf32>, vector<1xf32>
    %s = vector.transfer_read %out[%c0], %pad : memref<2xf32>, vector<1xf32>
    %t = arith.addf %s, %x : vector<1xf32>
    vector.transfer_write %t, %out[%c0] : vector<1xf32>, memref<2xf32>
  }
  return
}

func.func @pointers(%in: !dtype.ptr<f32, global, 8192>, %out: !dtype.ptr<f32, global, 2>) {
  affine.for %i = 0 to 8192 {
    %x = dtype.load %in[%i] : (!dtype.ptr<f32, global, 8192>, index) -> !dtype.scalar<f32>
    %s = dtype.load %out : (!dtype.ptr<f32, global, 2>) -> !dtype.scalar<f32>
    %t = dtype.add %s, %x : (!dtype.scalar<f32>, !dtype.scalar<f32>) -> !dtype.scalar<f32>
    dtype.store %t, %out : (!dtype.scalar<f32>, !dtype.ptr<f32, global, 2>) -> ()
  }
  return
}

// The sum of this local variable is past the range of f16 until it is divided.
func.func @variable(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %zero = arith.constant 0.0 : f32
  %rounds = arith.constant 32.0 : f32
  %sum = memref.alloca() : memref<f32>
  affine.store %zero, %sum[] : memref<f32>
  affine.for %round = 0 to 32 {
    linalg.reduce { arith.addf } ins(%in : memref<8192xf32>) outs(%sum : memref<f32>) dimensions = [0]
  }
  %total = affine.load %sum[] : memref<f32>
  %r = arith.divf %total, %rounds : f32
  affine.store %r, %out[0] : memref<2xf32>
  return
}

func.func @generic_on_buffers(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %first = memref.subview %out[0] [1] [1] : memref<2xf32> to memref<f32, strided<[]>>
  linalg.generic {indexing_maps = [#all, #one], iterator_types = ["reduction"]}
      ins(%in : memref<8192xf32>) outs(%first : memref<f32, strided<[]>>) {
  ^bb0(%x: f32, %s: f32):
    %t = arith.addf %s, %x : f32
    linalg.yield %t : f32
  }
  return
}

func.func @named_on_buffers(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %one = arith.constant 1.0 : f32
  %ones = memref.alloca() : memref<1x8192xf32>
  linalg.fill ins(%one : f32) outs(%ones : memref<1x8192xf32>)
  %first = memref.subview %out[0] [1] [1] : memref<2xf32> to memref<1xf32, strided<[1]>>
  linalg.matvec ins(%ones, %in : memref<1x8192xf32>, memref<8192xf32>) outs(%first : memref<1xf32, strided<[1]>>)
  return
}

func.func @tosa(%in: tensor<8192xf32>, %out: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %s = tosa.reduce_sum %in {axis = 0 : i32} : (tensor<8192xf32>) -> tensor<1xf32>
  %r = tensor.extract %s[%c0] : tensor<1xf32>
  affine.store %r, %out[0] : memref<2xf32>
  return
}

func.func @ours(%in: tensor<8192xf32>, %out: memref<2xf32>) {
  %r = dtype.reduce add, %in : (tensor<8192xf32>) -> f32
  affine.store %r, %out[0] : memref<2xf32>
  return
}

func.func @reduction_into(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 8192 step 2 iter_args(%s = %zero) -> f32 {
    %x = vector.load %in[%i] : memref<8192xf32>, vector<2xf32>
    %t = vector.reduction <add>, %x, %s : vector<2xf32> into f32
    affine.yield %t : f32
  }
  affine.store %r, %out[0] : memref<2xf32>
  return
}

// As tiling leaves it.
func.func @tiles(%in: tensor<8192xf32>, %out: memref<2xf32>) {
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %sums = affine.for %i = 0 to 8192 step 2 iter_args(%s = %zeros) -> tensor<2xf32> {
    %x = tensor.extract_slice %in[%i] [2] [1] : tensor<8192xf32> to tensor<2xf32>
    %old = tensor.extract_slice %s[1] [1] [1] : tensor<2xf32> to tensor<f32>
    %new = linalg.reduce { arith.addf } ins(%x : tensor<2xf32>) outs(%old : tensor<f32>) dimensions = [0]
    %t = tensor.insert_slice %new into %s[1] [1] [1] : tensor<f32> into tensor<2xf32>
    affine.yield %t : tensor<2xf32>
  }
  %r = tensor.extract %sums[%c1] : tensor<2xf32>
  affine.store %r, %out[0] : memref<2xf32>
  return
}

func.func @variable_and_branches(%in: memref<8192xf32>, %out: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 8192 : index
  %zero = arith.constant 0.0 : f32
  %sum = memref.alloca() : memref<f32>
  memref.store %zero, %sum[] : memref<f32>
  cf.br ^loop(%c0 : index)
^loop(%i: index):
  %x = memref.load %in[%i] : memref<8192xf32>
  %s = memref.load %sum[] : memref<f32>
  %t = arith.addf %s, %x : f32
  memref.store %t, %sum[] : memref<f32>
  %j = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %j, %n : index
  cf.cond_br %more, ^loop(%j : index), ^done
^done:
  memref.store %t, %out[%c0] : memref<2xf32>
  return
}
