// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The types. Each hands its parameters to dialect/Rules/TypeSpec.c to verify.

#ifndef DTYPE_IR_DTYPETYPES_TD
#define DTYPE_IR_DTYPETYPES_TD

include "dtype/IR/DtypeDialect.td"
include "mlir/IR/AttrTypeBase.td"

def Dtype_Kind : TypeParameter<"::DtypeKind", "the kind of the elements"> {
  let parser = "parseWord<::DtypeKind>($_parser, dtypeKindFromText)";
  let printer = "$_printer << dtypeKindGetName($_self)";
}

def Dtype_AddressSpace
    : TypeParameter<"::DtypeAddressSpace", "`global`, `local` or `register`"> {
  let parser =
      "parseWord<::DtypeAddressSpace>($_parser, dtypeAddressSpaceFromText)";
  let printer = "$_printer << dtypeAddressSpaceGetName($_self)";
}

class Dtype_Type<string name, string word> : TypeDef<Dtype_Dialect, name> {
  let mnemonic = word;
}

class Dtype_ShapedType<string name, string word, string sizes>
    : Dtype_Type<name, word> {
  let parameters =
      (ins ArrayRefParameter<"int64_t", sizes>:$shape, Dtype_Kind:$kind);
  let assemblyFormat = "`<` custom<Sizes>($shape) `` $kind `>`";
  let genVerifyDecl = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify(
        ::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError,
        ::llvm::ArrayRef<int64_t> shape, ::DtypeKind kind) {
      return verifySpec(emitError, makeSpec(DtypeForm}] # name # [{, kind, shape));
    }
  }];
}

def Dtype_ScalarType : Dtype_Type<"Scalar", "scalar"> {
  let summary = "One value";
  let description = [{
    The sign is in the type: `!dtype.scalar<u8>` lowers to `i8`.
  }];
  let parameters = (ins Dtype_Kind:$kind);
  let assemblyFormat = "`<` $kind `>`";
}

def Dtype_VectorType : Dtype_ShapedType<"Vector", "vector", "the lanes"> {
  let summary = "Lanes of one kind";
  let description = [{
    `!dtype.vector<4xf32>` lowers to `vector<4xf32>`. It has 1 to 4,096 lanes.
  }];
}

def Dtype_MatrixType
    : Dtype_ShapedType<"Matrix", "matrix", "the columns and the rows"> {
  let summary = "Columns of floats";
  let description = [{
    `!dtype.matrix<3x4xf32>` is 3 columns of 4 rows, and lowers to
    `vector<3x4xf32>`. Each side is from 1 to 64.
  }];
}

def Dtype_PointerType : Dtype_Type<"Pointer", "ptr"> {
  let summary = "A buffer of scalars or vectors";
  let description = [{
    The element and the address space may be followed by a length, of at most
    2^40 elements, and by the pointer's own lane count. A pointer with several
    lanes points to scalars, and each access reaches that many of them.

    | Type | Lowers to | A load gives |
    |---|---|---|
    | `!dtype.ptr<f32, global>` | `memref<?xf32>` | one `f32` |
    | `!dtype.ptr<4xf32, local, 64>` | `memref<64x4xf32>` | 4 lanes |
    | `!dtype.ptr<f32, global, ?, 8>` | `memref<?xf32>` | 8 lanes |
    | `!dtype.ptr<bool, register, 2>` | `memref<2xi8>` | one `bool` |

    Elements are packed, and aligned as their kind is. The address space decides
    where `dtype.alloc` puts the buffer; it is not part of the memref.
  }];
  let parameters = (ins
    ArrayRefParameter<"int64_t", "the lanes of an element, if any">:$shape,
    Dtype_Kind:$kind,
    Dtype_AddressSpace:$space,
    DefaultValuedParameter<"int64_t", "DTYPE_DYNAMIC", "the elements">:$length,
    DefaultValuedParameter<"int64_t", "1", "the pointer's lanes">:$lanes);
  let assemblyFormat = [{
    `<` custom<Sizes>($shape) `` $kind `,` $space
    (`,` custom<Extent>($length, $lanes)^)? `>`
  }];
  let genVerifyDecl = 1;
}

def Dtype_ImageType
    : Dtype_ShapedType<"Image", "image", "the height and the width"> {
  let summary = "Texels of four channels";
  let description = [{
    An image is stored as `f16` or `f32`, and is read and written as 4 lanes of
    `f32`. `!dtype.image<32x64xf16>` lowers to `memref<32x64x4xf16>`. Each side
    is from 1 to 65,536.
  }];
}

def Dtype_UnknownType : Dtype_Type<"Unknown", "unknown"> {
  let summary = "A type that promotion will infer";
  let description = [{
    It may stand for the result of an op, for an argument or result of a
    function, and for a value that flows through branches and loops. A
    `dtype.cast` to it passes a known value to such a place. Lowering refuses it.
  }];
}

#endif // DTYPE_IR_DTYPETYPES_TD
