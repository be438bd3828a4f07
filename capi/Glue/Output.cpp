// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Forwards to LLVM's JSON output.

#include "capi/Glue/Output.h"

#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "llvm/Support/JSON.h"

using mlir::detail::CallbackOstream;

void dtypeJsonQuote(MlirStringRef text, MlirStringCallback callback,
                    void *userData) {
  llvm::StringRef s = unwrap(text);
  CallbackOstream(callback, userData) << llvm::json::Value(
      llvm::json::isUTF8(s) ? s.str() : llvm::json::fixUTF8(s));
}
