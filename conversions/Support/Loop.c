// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds an `scf.for` whose body at first yields what it was given.

#include "conversions/Support/Loop.h"

#include "conversions/Support/Arena.h"
#include "conversions/Support/Arith.h"

MlirOperation dtypeBuildLoop(Builder *b, MlirValue count, Values carried) {
  Arena arena = {0};
  MlirValue *operands = NEW(&arena, MlirValue, carried.size + 3);
  MlirType *types = NEW(&arena, MlirType, carried.size + 1);
  operands[0] = indexConstant(b, 0);
  operands[1] = count;
  operands[2] = indexConstant(b, 1);
  types[0] = indexType(b);
  for (intptr_t i = 0; i < carried.size; ++i) {
    operands[i + 3] = carried.items[i];
    types[i + 1] = typeOf(carried.items[i]);
  }
  MlirOperation loop =
      dtypeBuild(b, (OpSpec){.name = "scf.for",
                             .results = {types + 1, carried.size},
                             .operands = {operands, carried.size + 3},
                             .regions = 1});
  dtypeBuildBlock(b, loop, 0, (Types){types, carried.size + 1});
  insertBefore(b, buildEffect(b, "scf.yield", carried));
  dtypeArenaDestroy(&arena);
  return loop;
}

void dtypeFinishLoop(Builder *b, MlirOperation loop, Values carried) {
  mlirOperationSetOperands(mlirBlockGetTerminator(bodyOf(loop, 0)),
                           carried.size, carried.items);
  insertAfter(b, loop);
}
