// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ops. This file gives their syntax and their documentation. All share one
// verifier, one folder and one account of effects, which ask dialect/Rules.

#ifndef DTYPE_IR_DTYPEOPS_TD
#define DTYPE_IR_DTYPEOPS_TD

include "dtype/IR/DtypeEnums.td"
include "dtype/IR/DtypeTypes.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Dtype_Any
    : Type<CPred<"::mlir::dtype::getSpec($_self).form != DtypeFormNone">,
           "a dtype type, or a builtin type of a dtype kind">;

/// Supplies the methods of the two interfaces beside it.
def Dtype_Ruled : NativeOpTrait<"Ruled"> { let cppNamespace = "::mlir::dtype"; }

class Dtype_Op<string mnemonic, string brief, list<Trait> traits = []>
    : Op<Dtype_Dialect, mnemonic,
         traits # [ConditionallySpeculatable, MemoryEffectsOpInterface,
                   Dtype_Ruled]> {
  let summary = brief;
}

class Dtype_ValueOp<string mnemonic, string brief>
    : Dtype_Op<mnemonic, brief> {
  let results = (outs Dtype_Any:$result);
}

class Dtype_FoldedOp<string mnemonic, string brief>
    : Dtype_ValueOp<mnemonic, brief> {
  let hasFolder = 1;
  let extraClassDefinition = [{
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return foldByRules(*this, adaptor.getOperands());
    }
  }];
}

/// Ends the syntax of an op with its types, or with its flags and its types.
class Dtype_Syntax<string start> {
  string typed = start # " attr-dict `:` functional-type(operands, results)";
  string flagged = start # " (`fastmath` `` $fastmath^)?" #
                   " attr-dict `:` functional-type(operands, results)";
}

defvar Dtype_FastMath = (ins DefaultValuedAttr<Arith_FastMathAttr,
    "::mlir::arith::FastMathFlags::none">:$fastmath);

//===----------------------------------------------------------------------===//
// Constants and casts
//===----------------------------------------------------------------------===//

def Dtype_ConstantOp : Dtype_Op<"constant", "A constant", [ConstantLike]> {
  let description = [{
    A number is written in decimal, as a bit pattern in hexadecimal, or as
    `true`, `false`, `inf` or `nan`. One number fills a whole shape. A number
    that is out of range is an error.

    ```mlir
    %half = dtype.constant 1.5 : !dtype.scalar<f16>
    %ones = dtype.constant 1 : !dtype.vector<4xu8>
    %turn = dtype.constant dense<[[0, 1], [-1, 0]]> : !dtype.matrix<2x2xf32>
    ```
  }];
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs Dtype_Any:$result);
  let assemblyFormat = "attr-dict custom<Constant>($value, type($result))";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Dtype_CastOp : Dtype_ValueOp<"cast", "Converts a value to another type"> {
  let description = [{
    | Cast | Result | With `saturate` |
    |---|---|---|
    | To a float | Rounded once, to nearest even. Overflow gives infinity, or NaN in `f8E4M3FN` | Overflow and infinity give the largest finite value |
    | Float to integer | Toward zero and clamped. NaN gives 0 | The same |
    | Integer to integer | Wraps | Clamps |
    | To `bool` | Whether it is not zero. NaN is true | The same |

    The shapes must be the same, but a scalar fills any static shape, and a
    tensor may gain or lose static sizes. A cast between a memref and the
    pointer or image that lowers to it is a view of the same memory. So is one
    that changes only the length or the lanes of a pointer, and one that leaves
    an image's type as it is and does not saturate.

    ```mlir
    %x = arith.constant 500.0 : f32
    %q = dtype.cast saturate %x : f32 to !dtype.scalar<f8E4M3FN>
    ```
  }];
  let arguments = (ins Dtype_Any:$input, UnitAttr:$saturate);
  let assemblyFormat = [{
    (`saturate` $saturate^)? $input attr-dict `:` type($input) `to` type($result)
  }];
  let hasFolder = 1;
}

def Dtype_BitcastOp : Dtype_FoldedOp<"bitcast", "Reinterprets bits"> {
  let description = [{
    Both sides have the same number of bits. Scalars and one-dimensional vectors
    may differ in their lanes; the first lane lies in the lowest bits.

    ```mlir
    %x = dtype.constant 1.0 : f32
    %bytes = dtype.bitcast %x : f32 to !dtype.vector<4xu8>
    ```
  }];
  let arguments = (ins Dtype_Any:$input);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($result)";
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

class Dtype_UnaryOp<string mnemonic, string brief>
    : Dtype_FoldedOp<mnemonic, brief> {
  let arguments = !con((ins Dtype_Any:$input), Dtype_FastMath);
  let assemblyFormat = Dtype_Syntax<"$input">.flagged;
}

class Dtype_BinaryOp<string mnemonic, string brief>
    : Dtype_FoldedOp<mnemonic, brief> {
  let arguments = !con((ins Dtype_Any:$lhs, Dtype_Any:$rhs), Dtype_FastMath);
  let assemblyFormat = Dtype_Syntax<"$lhs `,` $rhs">.flagged;
}

def Dtype_AddOp : Dtype_BinaryOp<"add", "Sum; integers wrap">;
def Dtype_SubOp : Dtype_BinaryOp<"sub", "Difference; integers wrap">;
def Dtype_MulOp : Dtype_BinaryOp<"mul", "Product; integers wrap">;
def Dtype_DivOp : Dtype_BinaryOp<"div",
    "Quotient; integers truncate, give 0 for a zero divisor, and wrap">;
def Dtype_RemOp : Dtype_BinaryOp<"rem",
    "Remainder, with the dividend's sign; integers give 0 for a zero divisor">;
def Dtype_MinOp : Dtype_BinaryOp<"min", "Minimum; NaN wins, and -0 is below 0">;
def Dtype_MaxOp : Dtype_BinaryOp<"max", "Maximum; NaN wins, and -0 is below 0">;
def Dtype_PowOp : Dtype_BinaryOp<"pow", "Power; integers become floats">;
def Dtype_NegOp : Dtype_UnaryOp<"neg", "Negation; integers wrap">;
def Dtype_AbsOp : Dtype_UnaryOp<"abs", "Magnitude; integers wrap">;
def Dtype_SqrtOp : Dtype_UnaryOp<"sqrt", "Square root; integers become floats">;
def Dtype_ExpOp : Dtype_UnaryOp<"exp", "Exponential; integers become floats">;
def Dtype_LogOp : Dtype_UnaryOp<"log", "Natural log; integers become floats">;
def Dtype_SinOp : Dtype_UnaryOp<"sin", "Sine; integers become floats">;
def Dtype_CosOp : Dtype_UnaryOp<"cos", "Cosine; integers become floats">;
def Dtype_TanhOp
    : Dtype_UnaryOp<"tanh", "Hyperbolic tangent; integers become floats">;

def Dtype_CmpOp : Dtype_FoldedOp<"cmp", "Compares, and gives `bool`"> {
  let description = [{
    The predicate is `eq`, `ne`, `lt`, `le`, `gt` or `ge`. Two integers are
    compared exactly, whatever their kinds and the lattice. With a NaN,
    only `ne` is true.

    ```mlir
    %a = dtype.constant -1 : i64
    %b = dtype.constant 1 : ui64
    %less = dtype.cmp lt, %a, %b : (i64, ui64) -> i1
    ```
  }];
  let arguments =
      (ins Dtype_Predicate:$predicate, Dtype_Any:$lhs, Dtype_Any:$rhs);
  let assemblyFormat = Dtype_Syntax<"$predicate `,` $lhs `,` $rhs">.typed;
}

def Dtype_SelectOp : Dtype_FoldedOp<"select", "Chooses by a `bool`"> {
  let description = [{
    All three operands broadcast.

    ```mlir
    %c = dtype.constant [true, false] : vector<2xi1>
    %a = dtype.constant 1 : i8
    %b = dtype.constant 0.5 : f16
    %r = dtype.select %c, %a, %b : (vector<2xi1>, i8, f16) -> vector<2xf16>
    ```
  }];
  let arguments =
      (ins Dtype_Any:$condition, Dtype_Any:$on_true, Dtype_Any:$on_false);
  let assemblyFormat = Dtype_Syntax<"operands">.typed;
}

//===----------------------------------------------------------------------===//
// Ops on shapes
//===----------------------------------------------------------------------===//

def Dtype_Axes : ConfinedAttr<DenseI64ArrayAttr, [AttrConstraint<
    CPred<"!::llvm::cast<::mlir::DenseI64ArrayAttr>($_self).empty()">,
    "that is not empty">]>;

def Dtype_ReduceOp : Dtype_ValueOp<"reduce", "Combines elements in order"> {
  let description = [{
    The combiner is `add`, `mul`, `min` or `max`. The op removes the given
    `axes`, or without any gives a scalar. `add` and `mul` accumulate small
    floats in `f32`, small unsigned integers in `u32`, and other small integers
    and `bool` in `i32`. That is also the inferred kind of the result. No
    elements give the combiner's identity.

    ```mlir
    %t = dtype.constant 100 : tensor<2x3xi8>
    %rows = dtype.reduce add, %t axes [1] : (tensor<2x3xi8>) -> tensor<2xi32>
    ```
  }];
  let arguments = !con((ins Dtype_Combiner:$combiner, Dtype_Any:$input,
                        OptionalAttr<Dtype_Axes>:$axes), Dtype_FastMath);
  let assemblyFormat =
      Dtype_Syntax<"$combiner `,` $input (`axes` $axes^)?">.flagged;
}

def Dtype_MatmulOp : Dtype_ValueOp<"matmul", "Matrix product"> {
  let description = [{
    Matrices and vectors multiply as in a shading language: a vector is a column
    on the right and a row on the left, and two vectors give their dot product.
    Tensors and builtin vectors multiply as in NumPy, where the last index is
    the column and leading dimensions of tensors broadcast. Products are formed
    and summed, in order, in the kind that `reduce` would use.

    ```mlir
    %m = dtype.constant 1.0 : !dtype.matrix<3x4xf16>
    %v = dtype.constant [1, 2, 3] : vector<3xi8>
    %r = dtype.matmul %m, %v
        : (!dtype.matrix<3x4xf16>, vector<3xi8>) -> !dtype.vector<4xf32>
    ```
  }];
  let arguments = !con((ins Dtype_Any:$lhs, Dtype_Any:$rhs), Dtype_FastMath);
  let assemblyFormat = Dtype_Syntax<"$lhs `,` $rhs">.flagged;
}

def Dtype_ConstructOp : Dtype_FoldedOp<"construct", "Joins parts to a shape"> {
  let description = [{
    Each part is cast straight to the kind of the result. Scalars and vectors
    fill a vector, or a matrix column by column; scalars fill a tensor. A single
    scalar fills the whole shape. An unknown result is a matrix if the parts are
    several float vectors of the same lanes, and otherwise a vector.

    ```mlir
    %rgb = dtype.constant 0.5 : vector<3xf32>
    %a = dtype.constant 1 : i8
    %rgba = dtype.construct %rgb, %a : (vector<3xf32>, i8) -> vector<4xf32>
    ```
  }];
  let arguments = (ins Variadic<Dtype_Any>:$parts);
  let assemblyFormat = Dtype_Syntax<"$parts">.typed;
}

def Dtype_ExtractOp : Dtype_FoldedOp<"extract", "Takes a part of a shape"> {
  let description = [{
    The indices fix the leading dimensions: `%m[1]` is a column of a matrix, and
    `%m[1, 2]` is row 2 of that column.

    ```mlir
    %m = dtype.constant 1.0 : !dtype.matrix<3x4xf32>
    %x = dtype.extract %m[1, 2] : (!dtype.matrix<3x4xf32>) -> f32
    ```
  }];
  let arguments = (ins Dtype_Any:$input, DenseI64ArrayAttr:$position);
  let assemblyFormat = Dtype_Syntax<"$input `` $position">.typed;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def Dtype_AllocOp : Dtype_ValueOp<"alloc", "Makes a buffer of zeros"> {
  let description = [{
    A `global` buffer or an image lies on the heap. If only ops of this dialect
    use it, within its block, it is freed after the last of them. Otherwise it
    belongs to whoever receives it. The same holds for the image that an
    elementwise op gives.

    A `local` or `register` buffer lies on the stack and must not outlive its
    function. One of a dynamic length or above 64 KiB moves to the heap, if its
    last use is known. A `register` buffer needs a static length.

    ```mlir
    %n = arith.constant 100 : index
    %heap = dtype.alloc %n : (index) -> !dtype.ptr<f32, global>
    %tile = dtype.alloc : () -> !dtype.ptr<4xf16, local, 64>
    ```
  }];
  let arguments = (ins Optional<Dtype_Any>:$length);
  let assemblyFormat = Dtype_Syntax<"($length^)?">.typed;
}

def Dtype_LoadOp : Dtype_ValueOp<"load", "Reads through a pointer"> {
  let description = [{
    The index is an integer of any kind, and 0 if it is left out. Keeping it in
    bounds is the program's duty. A pointer with several lanes reads consecutive
    elements from a scalar index, and gathers from a vector of indices.

    ```mlir
    %p = dtype.alloc : () -> !dtype.ptr<f16, local, 8>
    %i = dtype.constant 3 : i32
    %x = dtype.load %p[%i] : (!dtype.ptr<f16, local, 8>, i32) -> f16
    ```
  }];
  let arguments = (ins Dtype_Any:$pointer, Optional<Dtype_Any>:$index);
  let assemblyFormat = Dtype_Syntax<"$pointer (`[` $index^ `]`)?">.typed;
}

def Dtype_StoreOp : Dtype_Op<"store", "Writes through a pointer"> {
  let description = [{
    The value is cast to what a load would give. The index is as for a load.

    ```mlir
    %p = dtype.alloc : () -> !dtype.ptr<f16, local, 8>
    %i = dtype.constant 3 : i32
    dtype.store %i, %p[%i] : (i32, !dtype.ptr<f16, local, 8>, i32) -> ()
    ```
  }];
  let arguments =
      (ins Dtype_Any:$value, Dtype_Any:$pointer, Optional<Dtype_Any>:$index);
  let assemblyFormat =
      Dtype_Syntax<"$value `,` $pointer (`[` $index^ `]`)?">.typed;
}

def Dtype_ImageReadOp : Dtype_ValueOp<"image_read", "Reads a texel"> {
  let description = [{
    Gives 4 lanes of `f32`, which are zero outside the image. The indices are
    the row and the column, as integers of any kind.

    ```mlir
    %image = dtype.alloc : () -> !dtype.image<8x8xf16>
    %i = dtype.constant -1 : i8
    %texel = dtype.image_read %image[%i, %i]
        : (!dtype.image<8x8xf16>, i8, i8) -> vector<4xf32>
    ```
  }];
  let arguments = (ins Dtype_Any:$image, Dtype_Any:$row, Dtype_Any:$column);
  let assemblyFormat = Dtype_Syntax<"$image `[` $row `,` $column `]`">.typed;
}

def Dtype_ImageWriteOp : Dtype_Op<"image_write", "Writes a texel"> {
  let description = [{
    The value is cast to 4 lanes of `f32`, and those to the image's kind.
    Outside the image, nothing is written.

    ```mlir
    %image = dtype.alloc : () -> !dtype.image<8x8xf16>
    %i = dtype.constant 1 : i8
    dtype.image_write %i, %image[%i, %i]
        : (i8, !dtype.image<8x8xf16>, i8, i8) -> ()
    ```
  }];
  let arguments = (ins Dtype_Any:$value, Dtype_Any:$image, Dtype_Any:$row,
                       Dtype_Any:$column);
  let assemblyFormat =
      Dtype_Syntax<"$value `,` $image `[` $row `,` $column `]`">.typed;
}

#endif // DTYPE_IR_DTYPEOPS_TD
