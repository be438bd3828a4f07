// Format version 1: every kind, type, op and keyword of the dialect. This file and
// version-1.mlirbc are frozen. What is added to the dialect goes into new files.

func.func private @kinds(
    !dtype.scalar<bool>, !dtype.scalar<i8>, !dtype.scalar<u8>,
    !dtype.scalar<i16>, !dtype.scalar<u16>, !dtype.scalar<i32>,
    !dtype.scalar<u32>, !dtype.scalar<i64>, !dtype.scalar<u64>,
    !dtype.scalar<f8E4M3FN>, !dtype.scalar<f8E5M2>, !dtype.scalar<f16>,
    !dtype.scalar<bf16>, !dtype.scalar<f32>, !dtype.scalar<f64>,
    !dtype.scalar<void>, !dtype.scalar<index>)

func.func private @largest(!dtype.vector<4096xbool>, !dtype.matrix<64x64xbf16>,
                           !dtype.image<65536x65536xf16>) -> !dtype.unknown

func.func private @pointers(
    !dtype.ptr<f32, global>, !dtype.ptr<4xf32, local, 64>,
    !dtype.ptr<u8, register, 8, 4>, !dtype.ptr<f16, global, ?, 2>,
    !dtype.ptr<void, global, ?, 1>)

func.func @constants() {
  %0 = dtype.constant 1.5 : !dtype.scalar<f16>
  %1 = dtype.constant 18446744073709551615 : !dtype.scalar<u64>
  %2 = dtype.constant -9223372036854775808 : i64
  %3 = dtype.constant true : !dtype.scalar<bool>
  %4 = dtype.constant [-inf, nan, -0.0, 3, 0x7F800001] : !dtype.vector<5xf32>
  %5 = dtype.constant 2.0 : !dtype.matrix<2x3xbf16>
  %6 = dtype.constant dense<[[1, 2], [3, 0xff]]> : tensor<2x2xui8>
  %7 = dtype.constant dense<> : tensor<0xf32>
  %8 = dtype.constant [true, false] : !dtype.vector<2xbool>
  %9 = dtype.constant {dtype.keep} [-1, 2] : !dtype.vector<2xindex>
  return
}

func.func @values(%a: !dtype.vector<4xi8>, %x: f32, %m: !dtype.matrix<3x4xf32>,
                  %t: tensor<?x3xui8>) {
  %q = dtype.cast saturate %x : f32 to !dtype.scalar<f8E4M3FN>
  %b = dtype.bitcast %x : f32 to !dtype.vector<4xu8>
  %s = dtype.add %a, %x : (!dtype.vector<4xi8>, f32) -> !dtype.unknown
  %p = dtype.mul %x, %x fastmath<contract> : (f32, f32) -> f32
  %h = dtype.tanh %t : (tensor<?x3xui8>) -> tensor<?x3xf16>
  %c = dtype.cmp le, %x, %p : (f32, f32) -> i1
  %e = dtype.select %c, %x, %s : (i1, f32, !dtype.unknown) -> !dtype.unknown
  %r = dtype.reduce max, %t axes [0] : (tensor<?x3xui8>) -> tensor<3xui8>
  %v = dtype.matmul %a, %m : (!dtype.vector<4xi8>, !dtype.matrix<3x4xf32>) -> vector<3xf32>
  %w = dtype.construct %v, %x : (vector<3xf32>, f32) -> !dtype.vector<4xf32>
  %y = dtype.extract %m[2, 3] : (!dtype.matrix<3x4xf32>) -> f32
  return
}

func.func @memory(%n: index, %i: i32) {
  %p = dtype.alloc %n : (index) -> !dtype.ptr<f32, global>
  %x = dtype.load %p[%i] : (!dtype.ptr<f32, global>, i32) -> f32
  dtype.store %x, %p : (f32, !dtype.ptr<f32, global>) -> ()
  %image = dtype.alloc : () -> !dtype.image<2x3xf16>
  %texel = dtype.image_read %image[%i, %n] : (!dtype.image<2x3xf16>, i32, index) -> vector<4xf32>
  dtype.image_write %texel, %image[%i, %i] : (vector<4xf32>, !dtype.image<2x3xf16>, i32, i32) -> ()
  return
}

func.func @arithmetic(%a: !dtype.vector<4xf32>, %b: !dtype.scalar<u8>) {
  %add = dtype.add %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %sub = dtype.sub %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %mul = dtype.mul %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %div = dtype.div %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %rem = dtype.rem %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %min = dtype.min %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %max = dtype.max %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %pow = dtype.pow %a, %b : (!dtype.vector<4xf32>, !dtype.scalar<u8>) -> !dtype.unknown
  %neg = dtype.neg %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %abs = dtype.abs %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %sqrt = dtype.sqrt %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %exp = dtype.exp %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %log = dtype.log %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %sin = dtype.sin %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %cos = dtype.cos %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %tanh = dtype.tanh %a : (!dtype.vector<4xf32>) -> !dtype.vector<4xf32>
  %eq = dtype.cmp eq, %b, %b : (!dtype.scalar<u8>, !dtype.scalar<u8>) -> i1
  %ne = dtype.cmp ne, %b, %b : (!dtype.scalar<u8>, !dtype.scalar<u8>) -> i1
  %lt = dtype.cmp lt, %b, %b : (!dtype.scalar<u8>, !dtype.scalar<u8>) -> i1
  %le = dtype.cmp le, %b, %b : (!dtype.scalar<u8>, !dtype.scalar<u8>) -> i1
  %gt = dtype.cmp gt, %b, %b : (!dtype.scalar<u8>, !dtype.scalar<u8>) -> i1
  %ge = dtype.cmp ge, %b, %b : (!dtype.scalar<u8>, !dtype.scalar<u8>) -> i1
  %all_add = dtype.reduce add, %a : (!dtype.vector<4xf32>) -> f32
  %all_mul = dtype.reduce mul, %a : (!dtype.vector<4xf32>) -> f32
  %all_min = dtype.reduce min, %a : (!dtype.vector<4xf32>) -> f32
  %all_max = dtype.reduce max, %a : (!dtype.vector<4xf32>) -> f32
  %cast = dtype.cast %a : !dtype.vector<4xf32> to !dtype.vector<4xbf16>
  return
}
