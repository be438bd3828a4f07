// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The syntax of the types, and their translation to and from specs.

#include "dialect/IR/Dialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

template <typename T>
static FailureOr<T> parseWord(AsmParser &parser,
                              bool (*lookUp)(const char *, size_t, T *,
                                             DtypeReason *)) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef word;
  T value;
  DtypeReason why;
  if (parser.parseKeyword(&word))
    return failure();
  if (!lookUp(word.data(), word.size(), &value, &why))
    return parser.emitError(loc, Twine(why.text));
  return value;
}

static ParseResult parseSizes(AsmParser &parser, SmallVector<int64_t> &sizes) {
  return parser.parseDimensionList(sizes, /*allowDynamic=*/false);
}

static void printSizes(AsmPrinter &printer, ArrayRef<int64_t> sizes) {
  for (int64_t size : sizes)
    printer << size << 'x';
}

static ParseResult parseExtent(AsmParser &parser, int64_t &length,
                               int64_t &lanes) {
  length = DTYPE_DYNAMIC;
  lanes = 1;
  if (parser.parseOptionalQuestion() && parser.parseInteger(length))
    return failure();
  return failure(!parser.parseOptionalComma() && parser.parseInteger(lanes));
}

static void printExtent(AsmPrinter &printer, int64_t length, int64_t lanes) {
  printer.printDimensionList(length);
  if (lanes != 1)
    printer << ", " << lanes;
}

static DtypeTypeSpec makeSpec(DtypeForm form, DtypeKind kind,
                              ArrayRef<int64_t> shape = {}) {
  DtypeTypeSpec spec = {};
  spec.form = form;
  spec.kind = kind;
  spec.rank = shape.size();
  llvm::copy(shape.take_front(DtypeMaxSpecRank), spec.shape);
  return spec;
}

static DtypeTypeSpec makePointer(ArrayRef<int64_t> shape, DtypeKind kind,
                                 DtypeAddressSpace space, int64_t length,
                                 int64_t lanes) {
  DtypeTypeSpec spec = makeSpec(DtypeFormPointer, kind, shape);
  spec.space = space;
  spec.length = length;
  spec.lanes = lanes;
  return spec;
}

static LogicalResult verifySpec(function_ref<InFlightDiagnostic()> emitError,
                                const DtypeTypeSpec &spec) {
  DtypeReason why;
  if (dtypeSpecVerify(&spec, &why))
    return success();
  return emitError() << Twine(why.text);
}

#define GET_TYPEDEF_CLASSES
#include "dtype/IR/DtypeTypes.cpp.inc"

LogicalResult dtype::PointerType::verify(
    function_ref<InFlightDiagnostic()> emitError, ArrayRef<int64_t> shape,
    DtypeKind kind, DtypeAddressSpace space, int64_t length, int64_t lanes) {
  return verifySpec(emitError, makePointer(shape, kind, space, length, lanes));
}

void dtype::DtypeDialect::registerTypes() {
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): within MLIR.
  addTypes<
#define GET_TYPEDEF_LIST
#include "dtype/IR/DtypeTypes.cpp.inc"
      >();
}

static DtypeKind getBuiltinKind(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return dtypeKindOfInteger(integer.getWidth(), integer.isUnsigned());
  StringRef name = type.getAbstractType().getName();
  return name.consume_front("builtin.")
             ? dtypeKindParse(name.data(), name.size())
             : DtypeKindUnknown;
}

static DtypeTypeSpec getBuiltinSpec(Type type) {
  DtypeForm form = isa<ShapedType>(type) ? DtypeFormNone : DtypeFormScalar;
  if (auto vector = dyn_cast<mlir::VectorType>(type))
    form = vector.isScalable() ? form : DtypeFormVector;
  else if (auto tensor = dyn_cast<RankedTensorType>(type))
    form = tensor.getEncoding() ? form : DtypeFormTensor;
  else if (auto memref = dyn_cast<MemRefType>(type))
    form = memref.getLayout().isIdentity() && !memref.getMemorySpace()
               ? DtypeFormMemRef
               : form;
  auto shaped = form == DtypeFormNone ? nullptr : dyn_cast<ShapedType>(type);
  DtypeTypeSpec spec =
      shaped ? makeSpec(form, getBuiltinKind(shaped.getElementType()),
                        shaped.getShape())
             : makeSpec(form, getBuiltinKind(type));
  spec.builtin = true;
  return dtypeSpecVerify(&spec, nullptr)
             ? spec
             : makeSpec(DtypeFormNone, DtypeKindUnknown);
}

DtypeTypeSpec dtype::getSpec(Type type) {
  if (auto t = dyn_cast<ScalarType>(type))
    return makeSpec(DtypeFormScalar, t.getKind());
  if (auto t = dyn_cast<VectorType>(type))
    return makeSpec(DtypeFormVector, t.getKind(), t.getShape());
  if (auto t = dyn_cast<MatrixType>(type))
    return makeSpec(DtypeFormMatrix, t.getKind(), t.getShape());
  if (auto t = dyn_cast<ImageType>(type))
    return makeSpec(DtypeFormImage, t.getKind(), t.getShape());
  if (auto t = dyn_cast<PointerType>(type))
    return makePointer(t.getShape(), t.getKind(), t.getSpace(), t.getLength(),
                       t.getLanes());
  if (isa<UnknownType>(type))
    return makeSpec(DtypeFormUnknown, DtypeKindUnknown);
  return getBuiltinSpec(type);
}

static Type getBuiltinType(MLIRContext *context, DtypeKind kind) {
  Builder b(context);
  switch (kind) {
  case DtypeKindBool:
    return b.getI1Type();
  case DtypeKindF8E4M3FN:
    return b.getType<Float8E4M3FNType>();
  case DtypeKindF8E5M2:
    return b.getType<Float8E5M2Type>();
  case DtypeKindF16:
    return b.getF16Type();
  case DtypeKindBF16:
    return b.getBF16Type();
  case DtypeKindF32:
    return b.getF32Type();
  case DtypeKindF64:
    return b.getF64Type();
  case DtypeKindIndex:
    return b.getIndexType();
  default:
    return IntegerType::get(context, 8 * dtypeKindGetSize(kind),
                            dtypeKindIsUnsigned(kind) ? IntegerType::Unsigned
                                                      : IntegerType::Signless);
  }
}

Type dtype::getType(MLIRContext *context, const DtypeTypeSpec &spec) {
  ArrayRef<int64_t> shape(spec.shape, spec.rank);
  switch (spec.form) {
  case DtypeFormScalar:
    return spec.builtin ? getBuiltinType(context, spec.kind)
                        : ScalarType::get(context, spec.kind);
  case DtypeFormVector:
    if (spec.builtin)
      return mlir::VectorType::get(shape, getBuiltinType(context, spec.kind));
    return VectorType::get(context, shape, spec.kind);
  case DtypeFormMatrix:
    return MatrixType::get(context, shape, spec.kind);
  case DtypeFormPointer:
    return PointerType::get(context, shape, spec.kind, spec.space, spec.length,
                            spec.lanes);
  case DtypeFormImage:
    return ImageType::get(context, shape, spec.kind);
  case DtypeFormTensor:
    return RankedTensorType::get(shape, getBuiltinType(context, spec.kind));
  case DtypeFormMemRef:
    return MemRefType::get(shape, getBuiltinType(context, spec.kind));
  default:
    return UnknownType::get(context);
  }
}
