// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Marks the functions of the rules as public. The rules need no MLIR header.

#ifndef DTYPE_C_RULES_EXPORT_H
#define DTYPE_C_RULES_EXPORT_H

#define DTYPE_EXPORTED __attribute__((visibility("default")))

#endif // DTYPE_C_RULES_EXPORT_H
