// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Forwards to LLVM's JSON and file output.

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

MlirLogicalResult dtypeWriteFile(MlirStringRef path, MlirStringRef content,
                                 MlirStringCallback callback, void *userData) {
  llvm::Error error =
      llvm::writeToOutput(unwrap(path), [&](llvm::raw_ostream &os) {
        os << unwrap(content);
        return llvm::Error::success();
      });
  if (!error)
    return mlirLogicalResultSuccess();
  CallbackOstream(callback, userData) << llvm::toString(std::move(error));
  return mlirLogicalResultFailure();
}
