// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The translation to LLVM IR skips a nested module without a word, so what such
// a module holds moves to the top. Scripts of the transform dialect are not
// part of the program, and go.

#include "conversions/LowerToLLVM/Steps.h"

#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/Map.h"
#include "conversions/Support/Patterns.h"

static MlirLogicalResult eraseScript(Builder *b, MlirOperation op) {
  return numResults(op) == 0 ? eraseOp(b, op) : failure();
}

static MlirLogicalResult inlineModule(Builder *b, MlirOperation op) {
  if (!isA(parentOf(op), "builtin.module"))
    return failure();
  mlirRewriterBaseInlineBlockBefore(b->rewriter, bodyOf(op, 0), op, 0, NULL);
  return eraseOp(b, op);
}

/// Emits an error for the first name that is in `seen`, or twice in `module`.
static MlirLogicalResult checkNames(MlirOperation module, Arena *arena,
                                    Map *seen) {
  FOR_EACH_OP (op, bodyOf(module, 0)) {
    MlirAttribute name = attrOf(op, "sym_name");
    if (isA(op, "builtin.module")) {
      if (failed(checkNames(op, arena, seen)))
        return failure();
    } else if (!mlirAttributeIsNull(name)) {
      if (dtypeMapGet(seen, name.ptr))
        return dtypeError(
            locOf(op), "cannot merge the nested modules: two have a symbol %s",
            dtypeAttributeLabel(name).text);
      dtypeMapSet(arena, seen, name.ptr, op.ptr);
    }
  }
  return success();
}

MlirLogicalResult dtypeFlattenModules(MlirOperation module) {
  static const Pattern scripts[] = {{"transform.named_sequence", eraseScript},
                                    {"transform.sequence", eraseScript}};
  dtypeApplyPatterns(module, scripts, COUNT(scripts), NULL);
  Arena arena = {0};
  MlirLogicalResult result = checkNames(module, &arena, &(Map){0});
  dtypeArenaDestroy(&arena);
  static const Pattern modules[] = {{"builtin.module", inlineModule}};
  if (!failed(result))
    dtypeApplyPatterns(module, modules, COUNT(modules), NULL);
  return result;
}
