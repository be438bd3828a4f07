// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Forwards to upstream's patterns for vector ops.

#include "capi/Glue/Vector.h"

#include "mlir/CAPI/IR.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

void dtypeVectorLowerScans(MlirOperation root) {
  RewritePatternSet patterns(unwrap(root)->getContext());
  vector::populateVectorScanLoweringPatterns(patterns);
  walkAndApplyPatterns(unwrap(root), std::move(patterns));
}
