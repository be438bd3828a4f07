// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The entry points by which a stock mlir-opt loads libdtype.so. Either one
// brings the passes; only that of a dialect plugin can bring the dialect's
// syntax.

#include "dtype-c/Dtype.h"

// These mirror the C structs in mlir/Tools/Plugins, whose headers are C++.
enum { PluginApiVersion = 1 };

typedef struct DialectPluginInfo {
  uint32_t apiVersion;
  const char *name, *version;
  void (*registerDialects)(void *registry);
} DialectPluginInfo;

typedef struct PassPluginInfo {
  uint32_t apiVersion;
  const char *name, *version;
  void (*registerPasses)(void);
} PassPluginInfo;

static void registerDialectAndPasses(void *registry) {
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__dtype__(),
                                 (MlirDialectRegistry){registry});
  mlirRegisterDtypePasses();
}

MLIR_CAPI_EXPORTED DialectPluginInfo mlirGetDialectPluginInfo(void) {
  return (DialectPluginInfo){PluginApiVersion, "dtype", DTYPE_VERSION_STRING,
                             registerDialectAndPasses};
}

MLIR_CAPI_EXPORTED PassPluginInfo mlirGetPassPluginInfo(void) {
  return (PassPluginInfo){PluginApiVersion, "dtype", DTYPE_VERSION_STRING,
                          mlirRegisterDtypePasses};
}
