// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The profiles of StableHLO and CHLO. Their ops are read in generic form, with
// no verifier to ask, so these tables hold all that XLA demands.

#include "conversions/ChangeType/Profiles/Profiles.h"

#include "conversions/ChangeType/Profiles/Casts.h"
#include "conversions/Support/Types.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/// A combiner that only picks among its operands has nothing to accumulate, and
/// neither has a scatter that meets each place once.
static DtypeRole classifyCombiner(MlirOperation op) {
  static const char exact[] = "*.return *.maximum *.minimum *.compare *.select "
                              "*.and *.or *.not *.constant";
  MlirAttribute unique = attrOf(op, "unique_indices");
  if (!mlirAttributeIsNull(unique) && mlirAttributeIsABool(unique) &&
      mlirBoolAttrGetValue(unique))
    return DtypeRoleShape;
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i))
      FOR_EACH_OP (inner, block)
        if (!dtypeMatchesAny(exact, nameOf(inner)))
          return DtypeRoleReduction;
  return DtypeRoleSelection;
}

static bool canCast(MlirType from, MlirType to, void *unused) {
  (void)to, (void)unused;
  MlirType element = elementOf(from);
  return mlirTypeIsATensor(from) &&
         (mlirTypeIsAComplex(element) ||
          dtypeFormatOf(element).family != DtypeFamilyNone);
}

static bool allowsType(MlirType type, void *unused) {
  if (mlirTypeIsATuple(type)) {
    for (intptr_t i = 0; i < mlirTupleTypeGetNumTypes(type); ++i)
      if (!allowsType(mlirTupleTypeGetType(type, i), unused))
        return false;
  }
  if (!mlirTypeIsAComplex(elementOf(type)))
    return true;
  MlirType part = mlirComplexTypeGetElementType(elementOf(type));
  return mlirTypeIsAF32(part) || mlirTypeIsAF64(part);
}

// JAX makes private functions of its own helpers, such as `where` and `var`. To
// narrow there would overflow masks and variances that the user never sees.
#define XLA                                                                    \
  .inlinesCalls = true, .buildCast = dtypeBuildNamedCast, .canCast = canCast,  \
  .allowsType = allowsType, .userData = "stablehlo.convert"

// clang-format off
const DtypeProfile dtypeStablehloProfiles[] = {
    {"stablehlo", XLA, ROWS(
        {"constant", DtypeRoleConstant, .data = "value"},
        {"iota dynamic_iota", DtypeRoleIota},
        {"convert", DtypeRoleCast, DtypeOpGuardsRange},
        {"add subtract", DtypeRoleSum},
        {"multiply", DtypeRoleProduct},
        {"compare select maximum minimum clamp sort", DtypeRoleSelection},
        {"exponential* log* power rsqrt cbrt *sine tan tanh atan2",
         DtypeRoleTranscendental},
        {"reduce reduce_window scatter select_and_scatter all_reduce "
         "reduce_scatter", .classify = classifyCombiner},
        {"batch_norm_* cholesky triangular_solve", DtypeRoleReduction},
        {"dot dot_general convolution dynamic_conv einsum", DtypeRoleContraction},
        {"*broadcast* *reshape *slice *gather *pad transpose concatenate reverse "
         "get_dimension_size", DtypeRoleShape},
        {"shift_right_logical", DtypeRoleElementwise,
         DtypeOpShifts | DtypeOpUnsigned},
        {"shift_*", DtypeRoleElementwise, DtypeOpShifts},
        {"while", DtypeRoleLoop},
        {"if case", DtypeRoleChoice},
        {"custom_call bitcast_convert rng_bit_generator popcnt "
         "count_leading_zeros *feed send recv uniform_*", DtypeRoleBits},
        {"abs negate sign divide remainder sqrt floor ceil round_* is_finite and "
         "or xor not complex real imag fft map reduce_precision",
         DtypeRoleElementwise},
        {"*", DtypeRolePlain})},
    {"chlo", XLA, ROWS(
        {"constant", DtypeRoleConstant, .data = "value"},
        {"constant_like", DtypeRoleShape, .data = "value"},
        {"broadcast_add broadcast_subtract", DtypeRoleSum},
        {"square broadcast_multiply", DtypeRoleProduct},
        {"top_k broadcast_compare broadcast_select broadcast_m??imum",
         DtypeRoleSelection},
        {"ragged_dot", DtypeRoleContraction},
        {"*next_after", DtypeRoleBits},
        {"*power *atan2 *polygamma *zeta", DtypeRoleTranscendental},
        {"conj is_* broadcast_*", DtypeRoleElementwise},
        {"*", DtypeRoleTranscendental})},
    {NULL},
};
// clang-format on
