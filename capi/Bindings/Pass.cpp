// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one adaptor that makes an mlir::Pass of a C descriptor.

#include "dtype-c/PassDescriptor.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

#include <deque>

using namespace mlir;

/// The pass is its own run: MLIR clones it for each thread.
struct DtypePassRun : Pass {
  explicit DtypePassRun(const DtypePassDescriptor &descriptor)
      : Pass(TypeID::getFromOpaquePointer(&descriptor)),
        descriptor(descriptor) {
    for (const DtypePassOption &option :
         ArrayRef(descriptor.options, descriptor.numOptions))
      values.emplace_back(*this, option.name,
                          llvm::cl::desc(option.description),
                          llvm::cl::ValueOptional,
                          llvm::cl::init(std::string(option.defaultValue)));
  }

  StringRef getName() const override { return descriptor.name; }
  StringRef getArgument() const override { return descriptor.argument; }
  StringRef getDescription() const override { return descriptor.summary; }
  bool canScheduleOn(RegisteredOperationName) const override { return true; }

  std::unique_ptr<Pass> clonePass() const override {
    return std::make_unique<DtypePassRun>(descriptor);
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    if (descriptor.addDialects)
      descriptor.addDialects(wrap(&registry));
  }

  /// Adds the list of options to upstream's message about an unknown one.
  LogicalResult
  initializeOptions(StringRef text,
                    function_ref<LogicalResult(const Twine &)> fail) override {
    return Pass::initializeOptions(text, [&](const Twine &message) {
      std::string names;
      for (const auto &value : values)
        names += (names.empty() ? "" : ", ") + value.getArgStr().str();
      return fail(StringRef(message.str()).rtrim() + "; the options of " +
                  getArgument() + " are: " + (names.empty() ? "none" : names) +
                  "\n");
    });
  }

  void runOnOperation() override {
    if (failed(unwrap(descriptor.run(wrap(getOperation()), this))))
      signalPassFailure();
  }

  using Pass::runPipeline;

  const DtypePassDescriptor &descriptor;
  std::deque<Option<std::string>> values;
};

MlirPass dtypePassCreate(const DtypePassDescriptor *pass) {
  return wrap(static_cast<Pass *>(new DtypePassRun(*pass)));
}

void dtypePassRegister(const DtypePassDescriptor *pass) {
  registerPass([pass] { return std::make_unique<DtypePassRun>(*pass); });
}

MlirLogicalResult dtypePassParseOptions(MlirPass pass, MlirStringRef options,
                                        MlirStringCallback callback,
                                        void *userData) {
  return wrap(unwrap(pass)->initializeOptions(
      unwrap(options), [&](const Twine &message) {
        detail::CallbackOstream(callback, userData) << message;
        return failure();
      }));
}

MlirStringRef dtypePassRunGetOption(DtypePassRun *run, intptr_t index) {
  return wrap(StringRef(run->values[index].getValue()));
}

MlirLogicalResult dtypePassRunPipeline(DtypePassRun *run,
                                       MlirOpPassManager pipeline,
                                       MlirOperation op) {
  return wrap(run->runPipeline(*unwrap(pipeline), unwrap(op)));
}
