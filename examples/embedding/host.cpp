// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A C++ compiler with its own PassManager, in which dtype's passes stand among
// upstream's. It prints the file that it is given, changed from f64 to f32.

#include "dtype-c/Dtype.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dtype__(),
                                 wrap(&registry));
  mlir::MLIRContext context(registry);
  auto module =
      mlir::parseSourceFile<mlir::ModuleOp>(argc > 1 ? argv[1] : "-", &context);

  // A pass comes from its constructor, or by name once it is registered.
  mlir::PassManager manager(&context);
  manager.addPass(
      std::unique_ptr<mlir::Pass>(unwrap(mlirCreateDtypePromote())));
  mlirRegisterDtypePasses();
  if (failed(mlir::parsePassPipeline("dtype-change-type{from=f64 to=f32}",
                                     manager)))
    return 1;
  manager.addPass(mlir::createCanonicalizerPass());

  if (!module || failed(manager.run(*module)))
    return 1;
  module->print(llvm::outs());
}
