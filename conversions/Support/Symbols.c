// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds and keeps symbol tables.

#include "conversions/Support/Symbols.h"

MlirOperation dtypeFindSymbolTable(MlirOperation op) {
  do
    op = parentOf(op);
  while (!mlirOperationIsNull(op) && !isSymbolTable(op));
  return op;
}

MlirSymbolTable dtypeSymbolTablesGet(Arena *arena, SymbolTables *tables,
                                     MlirOperation owner) {
  MlirSymbolTable table = {dtypeMapGet(&tables->byOwner, owner.ptr)};
  if (mlirSymbolTableIsNull(table)) {
    table = mlirSymbolTableCreate(owner);
    PUSH(arena, tables->all, table);
    dtypeMapSet(arena, &tables->byOwner, owner.ptr, table.ptr);
  }
  return table;
}

void dtypeSymbolTablesDestroy(SymbolTables *tables) {
  for (size_t i = 0; i < tables->all.size; ++i)
    mlirSymbolTableDestroy(tables->all.items[i]);
}
