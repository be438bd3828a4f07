// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Hands ops to the rules, which verify and fold them, and parses constants.

#include "dialect/IR/Dialect.h"
#include "dialect/Rules/Fold.h"
#include "dialect/Rules/Literal.h"

#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Error.h"

using namespace mlir;
using namespace mlir::dtype;

DtypeOp dtype::describe(Operation *op, DtypeTypeSpec *operands) {
  DtypeOp rule = {};
  rule.code = dtypeOpcodeParse(op->getName().getIdentifier().data());
  rule.operands = operands;
  for (Type type : op->getOperandTypes())
    operands[rule.numOperands++] = getSpec(type);
  if (op->getNumResults())
    rule.result = getSpec(op->getResult(0).getType());
  ArrayRef<int64_t> indices;
  if (auto cast = dyn_cast<CastOp>(op)) {
    rule.saturate = cast.getSaturate();
  } else if (auto cmp = dyn_cast<CmpOp>(op)) {
    rule.mode = int(cmp.getPredicate());
  } else if (auto extract = dyn_cast<ExtractOp>(op)) {
    indices = extract.getPosition();
  } else if (auto reduce = dyn_cast<ReduceOp>(op)) {
    rule.mode = int(reduce.getCombiner());
    indices = reduce.getAxes().value_or(indices);
  }
  rule.indices = indices.data();
  rule.numIndices = indices.size();
  return rule;
}

namespace {
/// A description that owns the specs of its operands.
struct Described {
  explicit Described(Operation *op)
      : operands(op->getNumOperands()), rule(describe(op, operands.data())) {}
  SmallVector<DtypeTypeSpec, 4> operands;
  DtypeOp rule;
};
} // namespace

LogicalResult dtype::verifyByRules(Operation *op) {
  Described it(op);
  DtypeReason why;
  if (dtypeOpVerify(&it.rule, &why))
    return success();
  return op->emitOpError(why.text);
}

void dtype::getEffectsByRules(Operation *op, Effects &effects) {
  Described it(op);
  for (OpOperand &operand : op->getOpOperands()) {
    if (dtypeOpMayRead(&it.rule, operand.getOperandNumber()))
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
    if (dtypeOpMayWrite(&it.rule, operand.getOperandNumber()))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
  }
  if (dtypeOpMayAllocate(&it.rule))
    effects.emplace_back(MemoryEffects::Allocate::get(), op->getResult(0));
}

Speculation::Speculatability dtype::getSpeculatabilityByRules(Operation *op) {
  Described it(op);
  return dtypeOpIsSpeculatable(&it.rule) ? Speculation::Speculatable
                                         : Speculation::NotSpeculatable;
}

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

/// Returns the type of the attribute that holds a constant of `type`.
static Type getAttributeType(Type type) {
  DtypeTypeSpec spec = getSpec(type);
  return spec.builtin ? type
                      : getType(type.getContext(), dtypeSpecLowered(&spec));
}

static TypedAttr makeAttribute(Type type, ArrayRef<uint64_t> bits) {
  Type element = getElementTypeOrSelf(type);
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  auto values =
      llvm::map_to_vector(bits, [&](uint64_t x) { return APInt(width, x); });
  if (auto shaped = dyn_cast<ShapedType>(type)) {
    Type integer = IntegerType::get(type.getContext(), width);
    return DenseElementsAttr::get(shaped.clone(integer), values)
        .bitcast(element);
  }
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(real, APFloat(real.getFloatSemantics(), values[0]));
  return IntegerAttr::get(type, values[0]);
}

/// Returns nothing for what is no constant, or is too large to fold.
static SmallVector<uint64_t> getBits(Attribute attr) {
  if (auto integer = dyn_cast_or_null<IntegerAttr>(attr))
    return {integer.getValue().getZExtValue()};
  if (auto real = dyn_cast_or_null<FloatAttr>(attr))
    return {real.getValue().bitcastToAPInt().getZExtValue()};
  auto dense = dyn_cast_or_null<DenseIntOrFPElementsAttr>(attr);
  if (!dense || (!dense.isSplat() && dense.size() > DtypeMaxFoldedElements))
    return {};
  if (auto real = dyn_cast<FloatType>(dense.getElementType()))
    dense = cast<DenseIntOrFPElementsAttr>(
        dense.bitcast(IntegerType::get(attr.getContext(), real.getWidth())));
  SmallVector<uint64_t> bits(dense.isSplat() ? !dense.empty() : dense.size());
  for (auto [slot, value] : llvm::zip(bits, dense.getValues<APInt>()))
    slot = value.getZExtValue();
  return bits;
}

static OpFoldResult foldByRules(Operation *op, ArrayRef<Attribute> constants) {
  if (llvm::is_contained(constants, Attribute()))
    return {};
  Described it(op);
  auto bits = llvm::map_to_vector(constants, getBits);
  auto operands = llvm::map_to_vector(bits, [](ArrayRef<uint64_t> each) {
    return DtypeElements{each.data(), each.size()};
  });
  SmallVector<uint64_t> result(dtypeFoldGetCount(&it.rule, operands.data()));
  if (result.empty())
    return {};
  dtypeFold(&it.rule, operands.data(), result.data(), result.size());
  return makeAttribute(getAttributeType(op->getResult(0).getType()), result);
}

OpFoldResult CastOp::fold(FoldAdaptor adaptor) {
  Described it(*this);
  if (getInput().getType() == getType() && dtypeCastIsIdentity(&it.rule))
    return getInput();
  if (auto inner = getInput().getDefiningOp<CastOp>()) {
    Described first(inner);
    if (inner != *this && dtypeCastsMerge(&first.rule, &it.rule)) {
      getInputMutable().assign(inner.getInput());
      return getResult();
    }
  }
  return foldByRules(*this, adaptor.getOperands());
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult ConstantOp::verify() {
  Type expected = getAttributeType(getType());
  if (isa<IntegerAttr, FloatAttr, DenseIntOrFPElementsAttr>(getValue()) &&
      getValue().getType() == expected)
    return success();
  return emitOpError("needs a number or dense elements of type ") << expected;
}

namespace {
/// Upstream's parser needs the type before the numbers, and a builtin one. So
/// the numbers are collected here, and encoded once the type is known.
struct Literals {
  ParseResult parseNumber(AsmParser &parser) {
    DtypeLiteral &number = numbers.emplace_back();
    number.negative = succeeded(parser.parseOptionalMinus());
    SMLoc loc = parser.getCurrentLocation();
    if (*loc.getPointer() == '-')
      return parser.emitError(loc, "expected a number");
    APInt integer;
    if (!parser.parseOptionalInteger(integer).has_value()) {
      number.syntax = DtypeLiteralFloat;
      number.real = !parser.parseOptionalKeyword("inf")   ? INFINITY
                    : !parser.parseOptionalKeyword("nan") ? NAN
                                                          : 0;
      if (number.real != 0)
        return success();
      if (parser.parseFloat(number.real))
        return failure();
      const char *start = loc.getPointer();
      StringRef text(start, parser.getCurrentLocation().getPointer() - start);
      decimals.emplace_back(
          numbers.size() - 1,
          text.take_front(text.find_first_not_of("0123456789.eE+-")));
      return success();
    }
    if (integer.getActiveBits() > 64)
      return parser.emitError(loc, "the integer has more than 64 bits");
    if (StringRef(loc.getPointer(), 2) == "0x")
      number.syntax = DtypeLiteralBits;
    number.integer = integer.getZExtValue();
    return success();
  }

  /// Notes the length of the lists at each depth, or -1 if they differ.
  ParseResult parse(AsmParser &parser, unsigned depth = 0) {
    if (depth == DtypeMaxSpecRank || parser.parseOptionalLSquare())
      return parseNumber(parser);
    shape.resize(std::max<size_t>(shape.size(), depth + 1));
    int64_t count = 0;
    if (parser.parseCommaSeparatedList(
            [&] { return ++count, parse(parser, depth + 1); }))
      return failure();
    shape[depth] = !shape[depth] || shape[depth] == count ? count : -1;
    return parser.parseRSquare();
  }

  /// Upstream's parser has rounded to a double, so the text is read again.
  void roundOnce(FloatType type) {
    for (auto [index, text] : decimals) {
      APFloat value(type.getFloatSemantics());
      APFloat::opStatus status = llvm::cantFail(
          value.convertFromString(text, APFloat::rmNearestTiesToEven));
      numbers[index].real = value.convertToDouble();
      numbers[index].overflows = status & APFloat::opOverflow;
    }
  }

  SmallVector<DtypeLiteral> numbers;
  /// The place in `numbers` and the text of each that has a decimal point.
  SmallVector<std::pair<size_t, StringRef>> decimals;
  SmallVector<int64_t> shape;
};
} // namespace

static ParseResult parseConstant(OpAsmParser &parser, TypedAttr &value,
                                 Type &type) {
  SMLoc loc = parser.getCurrentLocation();
  Literals literals;
  bool dense = succeeded(parser.parseOptionalKeyword("dense"));
  if (dense && parser.parseLess())
    return failure();
  if (!dense || parser.parseOptionalGreater())
    if (literals.parse(parser) || (dense && parser.parseGreater()))
      return failure();
  if (parser.parseColonType(type))
    return failure();
  DtypeTypeSpec spec = getSpec(type);
  if (dtypeKindIsFloat(spec.kind))
    literals.roundOnce(
        cast<FloatType>(getElementTypeOrSelf(getAttributeType(type))));
  SmallVector<uint64_t> bits(literals.numbers.size());
  DtypeReason why;
  if (!dtypeLiteralsEncode(literals.numbers.data(), bits.size(),
                           literals.shape.data(), literals.shape.size(), &spec,
                           bits.data(), &why))
    return parser.emitError(loc, Twine(why.text));
  value = makeAttribute(getAttributeType(type), bits);
  return success();
}

/// Upstream would print a long list as one hexadecimal string.
static void printElements(OpAsmPrinter &printer, ArrayRef<int64_t> shape,
                          DenseElementsAttr::AttributeElementIterator &next) {
  if (shape.empty())
    return printer.printAttributeWithoutType(*next++);
  printer << '[';
  llvm::interleaveComma(llvm::seq(shape[0]), printer, [&](int64_t) {
    printElements(printer, shape.drop_front(), next);
  });
  printer << ']';
}

static void printConstant(OpAsmPrinter &printer, Operation *, TypedAttr value,
                          Type type) {
  auto dense = dyn_cast<DenseElementsAttr>(value);
  if (dense && !dense.isSplat() && !dense.empty()) {
    auto next = dense.value_begin<Attribute>();
    printer << "dense<";
    printElements(printer, dense.getType().getShape(), next);
    printer << '>';
  } else {
    printer.printAttributeWithoutType(value);
  }
  printer << " : " << type;
}

#include "dtype/IR/DtypeEnums.cpp.inc"
#define GET_OP_CLASSES
#include "dtype/IR/DtypeOps.cpp.inc"
