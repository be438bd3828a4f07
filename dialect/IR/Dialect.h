// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C++ classes that TableGen generates for the dialect.

#ifndef DTYPE_DIALECT_IR_DIALECT_H
#define DTYPE_DIALECT_IR_DIALECT_H

#include "mlir/IR/Dialect.h"

#include "dtype/IR/DtypeDialect.h.inc"

#endif // DTYPE_DIALECT_IR_DIALECT_H
