// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Wraps the rows of a pattern table for mlirOpRewritePatternCreate.

#include "conversions/Support/Patterns.h"

#include "conversions/Support/Arena.h"

typedef struct BoundPattern {
  const Pattern *pattern;
  void *state;
} BoundPattern;

static MlirLogicalResult matchAndRewrite(MlirRewritePattern pattern,
                                         MlirOperation op,
                                         MlirPatternRewriter rewriter,
                                         void *userData) {
  (void)pattern;
  const BoundPattern *bound = userData;
  Builder b = {mlirPatternRewriterAsBase(rewriter), mlirOperationGetContext(op),
               locOf(op), bound->state};
  insertBefore(&b, op);
  return bound->pattern->rewrite(&b, op);
}

void dtypeApplyPatterns(MlirOperation root, const Pattern *patterns,
                        intptr_t numPatterns, void *state) {
  Arena arena = {0};
  MlirContext context = mlirOperationGetContext(root);
  MlirRewritePatternSet set = mlirRewritePatternSetCreate(context);
  MlirRewritePatternCallbacks callbacks = {.matchAndRewrite = matchAndRewrite};
  for (intptr_t i = 0; i < numPatterns; ++i) {
    BoundPattern *bound = NEW(&arena, BoundPattern, 1);
    *bound = (BoundPattern){&patterns[i], state};
    mlirRewritePatternSetAdd(
        set, mlirOpRewritePatternCreate(str(patterns[i].root), 1, context,
                                        callbacks, bound, 0, NULL));
  }
  MlirFrozenRewritePatternSet frozen = mlirFreezeRewritePattern(set);
  mlirWalkAndApplyPatterns(root, frozen);
  mlirFrozenRewritePatternSetDestroy(frozen);
  mlirRewritePatternSetDestroy(set);
  dtypeArenaDestroy(&arena);
}

typedef struct Search {
  bool (*matches)(MlirOperation);
  MlirOperation found;
} Search;

static MlirWalkResult test(MlirOperation op, void *userData) {
  Search *search = userData;
  if (!search->matches(op))
    return MlirWalkResultAdvance;
  search->found = op;
  return MlirWalkResultInterrupt;
}

MlirOperation dtypeFindOp(MlirOperation root, bool (*matches)(MlirOperation)) {
  Search search = {matches, {NULL}};
  mlirOperationWalk(root, test, &search, MlirWalkPreOrder);
  return search.found;
}
