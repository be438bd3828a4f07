// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps a host's profiles in the dialect, of which each context has its own.

#include "capi/Glue/Profiles.h"

#include "dialect/IR/Dialect.h"

#include "mlir/CAPI/IR.h"

static llvm::SmallVector<const void *> &profilesOf(MlirContext context) {
  return unwrap(context)
      ->getOrLoadDialect<mlir::dtype::DtypeDialect>()
      ->profiles;
}

void dtypeContextAddProfile(MlirContext context, const DtypeProfile *profile) {
  profilesOf(context).insert(profilesOf(context).begin(), profile);
}

const DtypeProfile *dtypeContextGetProfile(MlirContext context,
                                           intptr_t index) {
  auto &profiles = profilesOf(context);
  return size_t(index) < profiles.size()
             ? static_cast<const DtypeProfile *>(profiles[index])
             : nullptr;
}
