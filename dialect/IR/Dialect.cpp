// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Registers the dialect's types and ops.

#include "dialect/IR/Dialect.h"

#include "dtype/IR/DtypeDialect.cpp.inc"

void mlir::dtype::DtypeDialect::initialize() {}
