// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// MLIR identifies a trait by the compiler's name for it, and GCC and Clang
// spell that differently. Unless we spell it as our MLIR does, `hasTrait` is
// false between the two without any error. The build includes this file first,
// if the compilers differ.

#ifndef DTYPE_DIALECT_IR_TRAITNAMES_H
#define DTYPE_DIALECT_IR_TRAITNAMES_H

#include "mlir/Support/TypeID.h"

namespace mlir::detail {
template <template <typename> class Trait, typename T>
class TypeIDResolver<Trait<T>,
                     std::enable_if_t<std::string_view(llvm::getTypeName<T>())
                                          .find("Empty") != StringRef::npos>>
    : FallbackTypeIDResolver {
  static std::string spell(StringRef ours) {
#ifdef __clang__
    std::string trait = ours.rsplit('<').first.str();
    return trait + "<mlir::TypeID::get<" + trait + ">()::Empty>";
#else
    return ours.split("<mlir::TypeID::get<").first.str() + "<Empty>";
#endif
  }

public:
  static TypeID resolveTypeID() {
    // MLIR keeps a reference to the name.
    static const std::string name = spell(llvm::getTypeName<Trait<T>>());
    static const TypeID id = registerImplicitTypeID(name);
    return id;
  }
};
} // namespace mlir::detail

#endif // DTYPE_DIALECT_IR_TRAITNAMES_H
