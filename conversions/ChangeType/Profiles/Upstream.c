// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The profiles of upstream's dialects and of our own. A dialect that is not
// here is still changed: each of its ops is tried with the new types.

#include "conversions/ChangeType/Profiles/Profiles.h"

#include "conversions/ChangeType/Profiles/Casts.h"
#include "conversions/ChangeType/Program/TypeMap.h"
#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Types.h"
#include "dtype-c/Dialect.h"

#include "mlir-c/Dialect/Linalg.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/// The unary kinds of `linalg.elementwise` share their names with named ops.
static DtypeRole classifyElementwise(MlirOperation op) {
  Label kind = dtypeAttributeLabel(attrOf(op, "kind"));
  if (dtypeMatchesAny("*<exp> *<log> *<tanh> *<erf> *<rsqrt> *<powf>",
                      kind.text))
    return DtypeRoleTranscendental;
  if (dtypeMatchesAny("*<add> *<sub>", kind.text))
    return DtypeRoleSum;
  return dtypeMatchesAny("*<mul>", kind.text) ? DtypeRoleProduct
                                              : DtypeRoleElementwise;
}

static DtypeRole classifyAtomic(MlirOperation op) {
  enum { AddF, AddI };
  return mlirIntegerAttrGetValueInt(attrOf(op, "kind")) <= AddI
             ? DtypeRoleReduction
             : DtypeRolePlain;
}

/// A transfer on a tensor is a move of elements between values.
static DtypeRole classifyTransfer(MlirOperation op) {
  bool reads = isA(op, "vector.transfer_read");
  if (mlirTypeIsATensor(typeOf(operandOf(op, reads ? 0 : 1))))
    return reads ? DtypeRoleShape : DtypeRolePlain;
  return reads ? DtypeRoleLoad : DtypeRoleStore;
}

/// `dtype.matmul` accumulates in 32 bits unless its operands are wider.
static DtypeRole classifyMatmul(MlirOperation op) {
  for (intptr_t i = 0; i < numOperands(op); ++i)
    if (dtypeKindGetSize(dtypeTypeGetKind(typeOf(operandOf(op, i)))) > 4)
      return DtypeRoleReduction;
  return DtypeRoleContraction;
}

/// A `dtype.cast` of a buffer is a view of it.
static DtypeRole classifyCast(MlirOperation op) {
  bool views = dtypeIsBuffer(typeOf(resultOf(op, 0)));
  return views ? DtypeRoleShape : DtypeRoleCast;
}

/// It may be a seam in a lowering, across which the layout must hold: if it
/// meets anything but numbers, or takes a float for an integer of its width.
static DtypeRole classifyUnrealized(MlirOperation op) {
  intptr_t inputs = numOperands(op);
  DtypeFormat last = {0};
  for (intptr_t i = 0; i < inputs + numResults(op); ++i) {
    MlirType type =
        typeOf(i < inputs ? operandOf(op, i) : resultOf(op, i - inputs));
    DtypeFormat format = dtypeFormatOf(elementOf(type));
    if (dtypeIsBuffer(type) || mlirTypeIsAIndex(elementOf(type)) ||
        !format.width ||
        (format.width == last.width && format.family != last.family))
      return DtypeRoleBits;
    last = format;
  }
  return DtypeRolePlain;
}

/// A global with no initial value is defined elsewhere.
static DtypeRole classifyGlobal(MlirOperation op) {
  return hasAttr(op, "initial_value") ? DtypeRolePlain : DtypeRoleBits;
}

static DtypeRole classifyProgramGlobal(MlirOperation op) {
  MlirAttribute value = attrOf(op, "value");
  bool isExtern =
      value.ptr && mlirStringRefEqual(
                       mlirDialectGetNamespace(mlirAttributeGetDialect(value)),
                       str("ml_program"));
  return isExtern ? DtypeRoleBits : DtypeRolePlain;
}

/// A call through a pointer has a signature that nothing ties to its target.
static DtypeRole classifyLlvmCall(MlirOperation op) {
  return hasAttr(op, "callee") ? DtypeRolePlain : DtypeRoleBits;
}

static void rebuildLinalgRegion(MlirOperation op, void *unused) {
  (void)unused;
  MlirBlock body = bodyOf(op, 0);
  mlirBlockDetach(body);
  mlirBlockDestroy(body);
  mlirLinalgFillBuiltinNamedOpRegion(op);
}

static bool canCastTosa(MlirType from, MlirType to, void *unused) {
  return mlirTypeIsATensor(from) && !mlirTypeIsAComplex(elementOf(from)) &&
         dtypeCanCastStandard(from, to, unused);
}

#define STANDARD                                                               \
  .acceptsAnyType = true, .buildCast = dtypeBuildStandardCast,                 \
  .canCast = dtypeCanCastStandard
#define WHOLE DtypeOpWholeBuffers
#define UNSIGNED DtypeOpUnsigned

// clang-format off
const DtypeProfile dtypeUpstreamProfiles[] = {
    {"arith", STANDARD, ROWS(
        {"constant", DtypeRoleConstant, .data = "value"},
        {"addf addi subf subi", DtypeRoleSum},
        {"mulf muli", DtypeRoleProduct},
        {"maxui minui", DtypeRoleSelection, UNSIGNED},
        {"cmp? select max* min*", DtypeRoleSelection},
        {"shrui", DtypeRoleElementwise, DtypeOpShifts | UNSIGNED},
        {"shli shrsi", DtypeRoleElementwise, DtypeOpShifts},
        {"divui remui ceildivui", DtypeRoleElementwise, UNSIGNED},
        {"extui", DtypeRoleCast, DtypeOpExtends | UNSIGNED},
        {"extf extsi", DtypeRoleCast, DtypeOpExtends},
        {"truncf trunci", DtypeRoleCast, DtypeOpTruncates},
        {"uitofp fptoui index_castui", DtypeRoleCast, UNSIGNED},
        {"sitofp fptosi index_cast", DtypeRoleCast},
        {"bitcast *_extended scaling_*", DtypeRoleBits},
        {"*", DtypeRoleElementwise})},
    {"math", STANDARD, ROWS(
        {"fma", DtypeRoleSum},
        {"ctlz cttz ctpop", DtypeRoleBits},
        {"abs? ceil floor round* trunc copysign clampf sqrt ipowi is*",
         DtypeRoleElementwise},
        {"*", DtypeRoleTranscendental})},
    {"complex", .buildCast = dtypeBuildStandardCast,
     .canCast = dtypeCanCastStandard, ROWS(
        {"constant", DtypeRoleConstant, .data = "value"},
        {"add sub", DtypeRoleSum},
        {"mul", DtypeRoleProduct},
        {"create re im", DtypeRoleShape},
        {"bitcast", DtypeRoleBits},
        {"abs conj div eq neq neg sign sqrt", DtypeRoleElementwise},
        {"*", DtypeRoleTranscendental})},
    {"index", STANDARD, ROWS(
        {"castu", DtypeRoleCast, UNSIGNED},
        {"casts", DtypeRoleCast})},
    {"ub", .acceptsAnyType = true, ROWS(
        {"poison", DtypeRoleEmpty})},
    {"builtin", .acceptsAnyType = true, ROWS(
        {"unrealized_conversion_cast", .classify = classifyUnrealized},
        {"module", DtypeRolePlain})},
    {"func", .acceptsAnyType = true, ROWS(
        {"*", DtypeRolePlain})},
    {"cf", STANDARD, ROWS(
        {"*", DtypeRolePlain, .data = "case_values"})},
    {"scf", STANDARD, ROWS(
        {"for while", DtypeRoleLoop},
        {"if index_switch execute_region", DtypeRoleChoice},
        {"parallel", DtypeRoleReduction},
        {"*", DtypeRolePlain})},
    {"affine", STANDARD, ROWS(
        {"for", DtypeRoleLoop},
        {"if", DtypeRoleChoice},
        {"parallel", DtypeRoleReduction},
        {"load vector_load", DtypeRoleLoad},
        {"store vector_store", DtypeRoleStore},
        {"dma_*", DtypeRoleBits},
        {"*", DtypeRolePlain})},
    {"memref", STANDARD, ROWS(
        {"alloc alloca", DtypeRoleEmpty},
        {"load", DtypeRoleLoad},
        {"store", DtypeRoleStore},
        {"copy", DtypeRolePlain, WHOLE},
        {"atomic_rmw", .classify = classifyAtomic},
        {"global", .data = "type initial_value", .classify = classifyGlobal},
        {"*cast subview *_shape reshape transpose assume_alignment "
         "extract_strided_metadata", DtypeRoleShape},
        {"view extract_aligned_pointer_as_index dma_*", DtypeRoleBits},
        {"*", DtypeRolePlain})},
    {"tensor", STANDARD, ROWS(
        {"empty", DtypeRoleEmpty},
        {"bitcast", DtypeRoleBits},
        {"parallel_insert_slice", DtypeRolePlain},
        {"extract*", DtypeRoleShape, DtypeOpExtracts},
        {"insert*", DtypeRoleShape, DtypeOpInserts},
        {"*", DtypeRoleShape})},
    {"bufferization", STANDARD, ROWS(
        {"alloc_tensor", DtypeRoleShape},
        {"*", DtypeRolePlain})},
    {"vector", STANDARD, ROWS(
        {"fma outerproduct", DtypeRoleSum},
        {"reduction multi_reduction scan", DtypeRoleReduction},
        {"contract", DtypeRoleContractionInto},
        {"load", DtypeRoleLoad},
        {"store", DtypeRoleStore},
        {"transfer_read", .flags = DtypeOpExtracts, .classify = classifyTransfer},
        {"transfer_write", .flags = DtypeOpInserts, .classify = classifyTransfer},
        {"extract*", DtypeRoleShape, DtypeOpExtracts},
        {"insert*", DtypeRoleShape, DtypeOpInserts},
        {"mask", DtypeRolePlain, DtypeOpSealed},
        {"bitcast", DtypeRoleBits},
        {"print gather scatter *load *store", DtypeRolePlain},
        {"*", DtypeRoleShape})},
    {"linalg", STANDARD, .rebuildRegion = rebuildLinalgRegion, ROWS(
        {"generic map reduce", DtypeRoleStructured, WHOLE},
        {"add sub", DtypeRoleSum, WHOLE},
        {"mul square", DtypeRoleProduct, WHOLE},
        {"pooling_*_unsigned", DtypeRoleSelection, WHOLE | UNSIGNED},
        {"max min select pooling_*_max pooling_*_min", DtypeRoleSelection, WHOLE},
        {"exp log tanh erf rsqrt powf", DtypeRoleTranscendental, WHOLE},
        {"elementwise", .flags = WHOLE, .classify = classifyElementwise},
        {"*mat* *mmt4d dot contract *conv_* pooling_*_sum",
         DtypeRoleContractionInto, WHOLE},
        {"softmax", DtypeRoleReduction, WHOLE},
        {"fill copy broadcast transpose *pack", DtypeRoleShape, WHOLE},
        {"fill_rng_2d", DtypeRoleBits, WHOLE},
        {"div_unsigned", DtypeRoleElementwise, WHOLE | UNSIGNED},
        {"*", DtypeRoleElementwise, WHOLE})},
    {"tosa", .buildCast = dtypeBuildNamedCast, .canCast = canCastTosa,
     .userData = "tosa.cast", ROWS(
        {"const", DtypeRoleConstant, .data = "values"},
        {"cast", DtypeRoleCast},
        {"add sub", DtypeRoleSum},
        {"mul", DtypeRoleProduct},
        {"maximum minimum select equal greater* clamp argmax reduce_m?? "
         "max_pool2d", DtypeRoleSelection, .data = "min_val max_val"},
        {"exp log pow rsqrt sigmoid tanh erf sin cos", DtypeRoleTranscendental},
        {"reduce_sum reduce_product *fft2d", DtypeRoleReduction},
        {"matmul", DtypeRoleContraction},
        {"*conv?d avg_pool2d", DtypeRolePlain, DtypeOpNamesAccumulator},
        {"concat pad reshape reverse slice tile transpose gather scatter identity",
         DtypeRoleShape},
        {"*_shift", DtypeRoleElementwise, DtypeOpShifts},
        {"while_loop", DtypeRoleLoop},
        {"custom clz apply_scale rescale table variable* *block_scaled",
         DtypeRoleBits},
        {"cond_if", DtypeRolePlain},
        {"*", DtypeRoleElementwise})},
    {"ml_program", ROWS(
        {"global", .data = "value", .classify = classifyProgramGlobal})},
    {"gpu", ROWS(
        {"printf", DtypeRoleBits},
        {"all_reduce subgroup_reduce", DtypeRoleReduction})},
    {"llvm", .buildCast = dtypeBuildLlvmCast, .canCast = dtypeCanCastLlvm, ROWS(
        {"mlir.constant", DtypeRoleConstant, .data = "value"},
        {"mlir.undef mlir.poison mlir.zero", DtypeRoleEmpty},
        {"add sub fadd fsub intr.fma intr.fmuladd", DtypeRoleSum},
        {"mul fmul", DtypeRoleProduct},
        {"icmp fcmp select", DtypeRoleSelection},
        {"lshr", DtypeRoleElementwise, DtypeOpShifts | UNSIGNED},
        {"shl ashr", DtypeRoleElementwise, DtypeOpShifts},
        {"udiv urem", DtypeRoleElementwise, UNSIGNED},
        {"sdiv srem fdiv frem fneg and or xor freeze intr.fabs intr.sqrt",
         DtypeRoleElementwise},
        {"*element shufflevector", DtypeRoleShape},
        {"zext", DtypeRoleCast, DtypeOpExtends | UNSIGNED},
        {"fpext sext", DtypeRoleCast, DtypeOpExtends},
        {"fptrunc trunc", DtypeRoleCast, DtypeOpTruncates},
        {"uitofp fptoui", DtypeRoleCast, UNSIGNED},
        {"sitofp fptosi", DtypeRoleCast},
        {"call", .classify = classifyLlvmCall},
        {"func return br cond_br switch", DtypeRolePlain, .data = "case_values"},
        {"*", DtypeRoleBits})},
    {"dtype", .buildCast = dtypeBuildStandardCast,
     .canCast = dtypeCanCastStandard, ROWS(
        {"constant", DtypeRoleConstant, .data = "value"},
        {"cast", .classify = classifyCast},
        {"image_*", DtypeRoleCast},
        {"bitcast", DtypeRoleBits},
        {"add sub", DtypeRoleSum},
        {"mul", DtypeRoleProduct},
        {"min max cmp select", DtypeRoleSelection},
        {"pow exp log sin cos tanh", DtypeRoleTranscendental},
        {"reduce", DtypeRoleReduction},
        {"matmul", .classify = classifyMatmul},
        {"construct extract", DtypeRoleShape},
        {"alloc", DtypeRoleEmpty},
        {"load", DtypeRoleLoad},
        {"store", DtypeRoleStore},
        {"*", DtypeRoleElementwise})},
    {"spirv", ROWS(
        {"Bitcast", DtypeRoleBits},
        {"*", DtypeRolePlain, DtypeOpSealed, .data = "value default_value"})},
    {"omp", ROWS(
        {"declare_* private map.* atomic.*", DtypeRoleBits},
        {"wsloop simd distribute loop taskloop", DtypeRolePlain, DtypeOpSealed})},
    {"acc", ROWS({"*.recipe atomic.*", DtypeRoleBits})},
    {"wasmssa", ROWS({"reinterpret", DtypeRoleBits})},
    {"emitc", ROWS(
        {"call_opaque verbatim", DtypeRoleBits},
        {"expression", DtypeRolePlain, DtypeOpSealed})},
    // Target intrinsics, and pointers.
    {"amdgpu", ROWS({"*", DtypeRoleBits})},
    {"amx", ROWS({"*", DtypeRoleBits})},
    {"arm_neon", ROWS({"*", DtypeRoleBits})},
    {"arm_sme", ROWS({"*", DtypeRoleBits})},
    {"arm_sve", ROWS({"*", DtypeRoleBits})},
    {"nvgpu", ROWS({"*", DtypeRoleBits})},
    {"nvvm", ROWS({"*", DtypeRoleBits})},
    {"ptr", ROWS({"*", DtypeRoleBits})},
    {"rocdl", ROWS({"*", DtypeRoleBits})},
    {"x86vector", ROWS({"*", DtypeRoleBits})},
    {"xevm", ROWS({"*", DtypeRoleBits})},
    {NULL},
};
// clang-format on
