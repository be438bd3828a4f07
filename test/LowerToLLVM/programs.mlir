// Programs from many dialects lower, link with libm alone, and print the right
// values. Without optimisation, LLVM cannot hide a missing library function.
//
// RUN: dtype-opt %s --dtype-lower-to-llvm | mlir-translate --mlir-to-llvmir \
// RUN:   | llc -O0 -filetype=obj -relocation-model=pic -o %t.o
// RUN: %cc %t.o -lm -o %t
// RUN: %t | FileCheck %s --match-full-lines

// Keeps a value from being folded.
func.func @opaque(%x: f64) -> f64 {
  return %x : f64
}

func.func @show(%t: tensor<2x2xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %v : vector<2x2xf32>
  return
}

func.func @printing() {
  // CHECK: 100% "text"
  vector.print str "100% \"text\"\n"
  // CHECK-NEXT: ( -1, 2 )
  %signed = arith.constant dense<[-1, 2]> : vector<2xi8>
  vector.print %signed : vector<2xi8>
  // CHECK-NEXT: 255
  %bits = arith.constant -1 : i8
  %unsigned = builtin.unrealized_conversion_cast %bits : i8 to ui8
  vector.print %unsigned : ui8
  // CHECK-NEXT: 1
  %true = arith.constant true
  vector.print %true : i1
  // CHECK-NEXT: 7
  %seven = index.constant 7
  vector.print %seven : index
  // CHECK-NEXT: ( 1.5, -448 )
  %small = arith.constant dense<[1.5, -448.0]> : vector<2xf8E4M3FN>
  vector.print %small : vector<2xf8E4M3FN>
  return
}

func.func @linalg() {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  // The narrow inputs multiply exactly in f32: 257 is no bf16.
  // CHECK-NEXT: ( ( 257, 48 ), ( 48, 260 ) )
  %narrow = arith.constant dense_resource<weights> : tensor<2x2xbf16>
  %product = linalg.matmul ins(%narrow, %narrow : tensor<2x2xbf16>, tensor<2x2xbf16>)
                           outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  call @show(%product) : (tensor<2x2xf32>) -> ()
  // CHECK-NEXT: ( ( 0.268941, 0.731059 ), ( 0.268941, 0.731059 ) )
  %softmax = linalg.softmax dimension(1) ins(%a : tensor<2x2xf32>)
                            outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  call @show(%softmax) : (tensor<2x2xf32>) -> ()
  // CHECK-NEXT: ( ( 5, 6 ), ( 7, -1 ) )
  %row = arith.constant dense<[5.0, 6.0, 7.0]> : tensor<3xf32>
  %pad = arith.constant -1.0 : f32
  %packed = linalg.pack %row padding_value(%pad : f32) inner_dims_pos = [0]
      inner_tiles = [2] into %zeros : tensor<3xf32> -> tensor<2x2xf32>
  call @show(%packed) : (tensor<2x2xf32>) -> ()
  return
}

ml_program.global private mutable @state(dense<1.0> : tensor<2x2xf32>) : tensor<2x2xf32>

// Both values outlive the store. This runs twice.
// CHECK-NEXT: ( ( 1, 1 ), ( 1, 1 ) )
// CHECK-NEXT: ( ( 2, 3 ), ( 2, 3 ) )
// CHECK-NEXT: ( ( 2, 3 ), ( 2, 3 ) )
// CHECK-NEXT: ( ( 3, 5 ), ( 3, 5 ) )
func.func @tosa() {
  %old = ml_program.global_load @state : tensor<2x2xf32>
  %row = "tosa.const"() {values = dense<[[1.0, 2.0]]> : tensor<1x2xbf16>} : () -> tensor<1x2xbf16>
  %wide = tosa.cast %row : (tensor<1x2xbf16>) -> tensor<1x2xf32>
  %new = tosa.add %old, %wide : (tensor<2x2xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
  ml_program.global_store @state = %new : tensor<2x2xf32>
  call @show(%old) : (tensor<2x2xf32>) -> ()
  call @show(%new) : (tensor<2x2xf32>) -> ()
  return
}

func.func @math() {
  %constant = arith.constant 1.0e-20 : f64
  %tiny = call @opaque(%constant) : (f64) -> f64
  // CHECK-NEXT: 1e-20
  %expm1 = math.expm1 %tiny : f64
  vector.print %expm1 : f64
  // CHECK-NEXT: ( ( 1e-20, 1e-20 ) )
  %lanes = vector.broadcast %tiny : f64 to vector<1x2xf64>
  %log1p = math.log1p %lanes : vector<1x2xf64>
  vector.print %log1p : vector<1x2xf64>
  // CHECK-NEXT: 1
  %half = arith.truncf %tiny : f64 to f16
  %erfc = math.erfc %half : f16
  vector.print %erfc : f16
  // CHECK-NEXT: 2
  %two = arith.constant 2.0 : f16
  %clamped = math.clampf %erfc to [%two, %two] : f16
  vector.print %clamped : f16
  // CHECK-NEXT: 4
  %n = arith.fptosi %clamped : f16 to i64
  %integer = math.ipowi %n, %n : i64
  vector.print %integer : i64
  // CHECK-NEXT: 4
  %real = math.fpowi %clamped, %n : f16, i64
  vector.print %real : f16
  // CHECK-NEXT: -2
  %minus = arith.constant -3 : i64
  %floor = arith.floordivsi %minus, %n : i64
  vector.print %floor : i64
  return
}

// 2^60 + 2^36 + 1 is above a tie of f32, but its f64 is that tie, which rounds
// down to 2^60. Upstream would merge the two casts.
// CHECK-NEXT: 1152921504606846976
func.func @two_roundings(%x: i64) {
  %double = arith.sitofp %x : i64 to f64
  %single = arith.truncf %double : f64 to f32
  %back = arith.fptosi %single : f32 to i64
  vector.print %back : i64
  return
}

memref.global "private" @pairs : memref<1xcomplex<bf16>> = dense<(1.0, 2.0)>
memref.global "private" @grid : memref<2x2xf8E5M2> = dense<[[1.0, 2.0], [3.0, 4.0]]>

func.func @buffers() {
  %c0 = arith.constant 0 : index
  // CHECK-NEXT: -3
  %pairs = memref.get_global @pairs : memref<1xcomplex<bf16>>
  %z = memref.load %pairs[%c0] : memref<1xcomplex<bf16>>
  %square = complex.mul %z, %z : complex<bf16>
  %re = complex.re %square : complex<bf16>
  vector.print %re : bf16
  // CHECK-NEXT: 9
  %nine = llvm.fmul %re, %re : bf16
  %wide = llvm.fpext %nine : bf16 to f32
  vector.print %wide : f32
  // CHECK-NEXT: ( 6, 4 )
  %grid = memref.get_global @grid : memref<2x2xf8E5M2>
  %column = memref.subview %grid[0, 1] [2, 1] [1, 1]
      : memref<2x2xf8E5M2> to memref<2xf8E5M2, strided<[2], offset: 1>>
  %copy = memref.alloca() : memref<2xf8E5M2>
  memref.copy %column, %copy : memref<2xf8E5M2, strided<[2], offset: 1>> to memref<2xf8E5M2>
  %three = arith.constant 3.0 : f8E5M2
  %old = memref.atomic_rmw mulf %three, %copy[%c0] : (f8E5M2, memref<2xf8E5M2>) -> f8E5M2
  %v = vector.load %copy[%c0] : memref<2xf8E5M2>, vector<2xf8E5M2>
  vector.print %v : vector<2xf8E5M2>
  return
}

func.func @vectors(%v: vector<4xbf16>, %n: index) {
  // One op rounds once: each 1 alone would vanish beside 256.
  // CHECK-NEXT: 260
  %sum = vector.reduction <add>, %v : vector<4xbf16> into bf16
  vector.print %sum : bf16
  // CHECK-NEXT: 258
  %mask = vector.create_mask %n : vector<4xi1>
  %part = vector.mask %mask {
    vector.reduction <add>, %v : vector<4xbf16> into bf16
  } : vector<4xi1> -> bf16
  vector.print %part : bf16
  // CHECK-NEXT: ( 256, 2 )
  %square = vector.shape_cast %v : vector<4xbf16> to vector<2x2xbf16>
  %zeros = arith.constant dense<0.0> : vector<2xbf16>
  %rows = vector.multi_reduction <add>, %square, %zeros [1] : vector<2x2xbf16> to vector<2xbf16>
  vector.print %rows : vector<2xbf16>
  // CHECK-NEXT: ( ( 65536, 512 ), ( 512, 4 ) )
  %outer = vector.outerproduct %rows, %rows : vector<2xbf16>, vector<2xbf16>
  vector.print %outer : vector<2x2xbf16>
  // CHECK-NEXT: ( 256, 256, 258, 260 )
  %start = arith.constant dense<0.0> : vector<bf16>
  %running, %last = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 0}
      : vector<4xbf16>, vector<bf16>
  vector.print %running : vector<4xbf16>
  // CHECK-NEXT: 65539
  %zero = arith.constant 0.0 : f64
  %dot = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"]
  } %v, %v, %zero : vector<4xbf16>, vector<4xbf16> into f64
  vector.print %dot : f64
  return
}

func.func @gaps(%i: index, %j: index) {
  // CHECK-NEXT: ( 3, 4 )
  %square = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %row = vector.extract %square[%i] : vector<2xf32> from vector<2x2xf32>
  vector.print %row : vector<2xf32>
  // CHECK-NEXT: ( ( 1, 2 ), ( 2, 4 ) )
  %x = vector.extract %square[%j, %i] : f32 from vector<2x2xf32>
  %changed = vector.insert %x, %square[%i, %j] : f32 into vector<2x2xf32>
  vector.print %changed : vector<2x2xf32>
  // CHECK-NEXT: ( ( 0.540302, -0.416147 ), ( -0.416147, -0.653644 ) )
  %sin, %cos = math.sincos %changed : vector<2x2xf32>
  vector.print %cos : vector<2x2xf32>
  // CHECK-NEXT: ( ( 1, 1, 0, 0 ) )
  // CHECK-NEXT: ( ( 0, 1, 0, 0 ) )
  // CHECK-NEXT: ( ( 0, 0, 1, 0 ) )
  // CHECK-NEXT: ( ( 0, 0, 0, 1 ) )
  %odd = arith.constant dense<[[0x007fffff, 0x80800000, 0xff800000, 0x7fc00000]]> : vector<1x4xf32>
  %finite = math.isfinite %odd : vector<1x4xf32>
  vector.print %finite : vector<1x4xi1>
  %normal = math.isnormal %odd : vector<1x4xf32>
  vector.print %normal : vector<1x4xi1>
  %infinite = math.isinf %odd : vector<1x4xf32>
  vector.print %infinite : vector<1x4xi1>
  %nan = math.isnan %odd : vector<1x4xf32>
  vector.print %nan : vector<1x4xi1>
  // CHECK-NEXT: ( ( 8, 8 ), ( 8, 8 ) )
  %bits = arith.constant dense<0x3f800000> : tensor<2x2xi32>
  %ones = tensor.bitcast %bits : tensor<2x2xi32> to tensor<2x2xf32>
  %eights = affine.for %k = 0 to 3 iter_args(%t = %ones) -> tensor<2x2xf32> {
    %twice = arith.addf %t, %t : tensor<2x2xf32>
    affine.yield %twice : tensor<2x2xf32>
  }
  call @show(%eights) : (tensor<2x2xf32>) -> ()
  return
}

func.func @main() -> i32 {
  call @printing() : () -> ()
  call @linalg() : () -> ()
  call @tosa() : () -> ()
  call @tosa() : () -> ()
  call @math() : () -> ()
  %long = arith.constant 0x1000001000000001 : i64
  call @two_roundings(%long) : (i64) -> ()
  call @buffers() : () -> ()
  %v = arith.constant dense<[256.0, 1.0, 1.0, 1.0]> : vector<4xbf16>
  %three = arith.constant 3 : index
  call @vectors(%v, %three) : (vector<4xbf16>, index) -> ()
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  call @gaps(%c1, %c0) : (index, index) -> ()
  %status = arith.constant 0 : i32
  return %status : i32
}

// [[1, 16], [16, 2]]
{-# dialect_resources: {builtin: {weights: "0x02000000803F804180410040"}} #-}
