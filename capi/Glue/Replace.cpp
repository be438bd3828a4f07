// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Binds mlir::AttrTypeReplacer.

#include "capi/Glue/Replace.h"

#include "mlir/CAPI/IR.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;

void dtypeReplaceEverywhere(MlirOperation root, MlirType (*type)(MlirType),
                            MlirAttribute (*attribute)(MlirAttribute)) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([=](Type t) { return unwrap(type(wrap(t))); });
  if (attribute)
    replacer.addReplacement(
        [=](Attribute a) { return unwrap(attribute(wrap(a))); });
  replacer.recursivelyReplaceElementsIn(unwrap(root), /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}
