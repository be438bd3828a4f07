// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Binds the dialect and its types to C.

#include "dtype-c/Dialect.h"

#include "dialect/IR/Dialect.h"

#include "mlir/CAPI/Registration.h"

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Dtype, dtype, mlir::dtype::DtypeDialect)
