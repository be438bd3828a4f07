// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect.

#ifndef DTYPE_IR_DTYPEDIALECT_TD
#define DTYPE_IR_DTYPEDIALECT_TD

include "mlir/IR/DialectBase.td"

def Dtype_Dialect : Dialect {
  let name = "dtype";
  let cppNamespace = "::mlir::dtype";
  let summary = "Arithmetic on mixed types, with defined promotion and casts";

  let extraClassDeclaration = [{
    /// The `DtypeProfile`s that the host added to this context.
    ::llvm::SmallVector<const void *> profiles;
  }];
}

#endif // DTYPE_IR_DTYPEDIALECT_TD
