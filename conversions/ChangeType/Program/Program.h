// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A program as the type change sees it: the ops that mention a source type,
// what their profiles say of them, and who refers to which symbol.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_PROGRAM_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_PROGRAM_H

#include "conversions/ChangeType/Program/TypeMap.h"
#include "conversions/Support/Symbols.h"
#include "dtype-c/Profile.h"

/// What holds for every op of one name.
typedef struct OpInfo {
  /// Both are null if no profile lists the op.
  const DtypeProfile *profile;
  const DtypeOpProfile *row;
  unsigned traits, flags;
  /// The op takes the new types, and need not be tried with them.
  bool trusted;
  /// Its role gives no port a fate of its own, and it uses no symbol.
  bool isFormula;
} OpInfo;

/// An op that mentions a source type.
typedef struct Site {
  MlirOperation op;
  const OpInfo *info;
  DtypeRole role;
  /// A sequential loop encloses the op.
  bool inLoop;
  /// The op carries `dtype.keep`, or lies in one that does.
  bool marked;
  bool hasRegions;
  /// It has attributes that may have to change.
  bool hasAttributes;
} Site;

typedef struct Symbol {
  MlirOperation op;
  LIST(MlirOperation) users;
} Symbol;

typedef LIST(const DtypeProfile *) Profiles;

typedef struct Program {
  Arena *arena;
  MlirOperation root;
  TypeMap types;
  /// In program order, outer ops first.
  LIST(Site) sites;
  /// Every function, whatever its types.
  LIST(MlirOperation) functions;
  /// The profiles of the ops that are sites.
  Profiles profiles;
  /// One of them says that private functions are inlined.
  bool inlinesCalls;
  /// `OpInfo` by name; by op, its `Symbol` and its callee.
  Map infos, symbols, callees;
  SymbolTables tables;
} Program;

/// Fills in a program whose arena, root and pairs are set. Reads the IR only.
void dtypeProgramSurvey(Program *program);

/// Works out the `OpInfo` for a name that is met for the first time.
const OpInfo *dtypeAddOpInfo(Program *program, MlirOperation op);

static inline const OpInfo *infoOf(Program *program, MlirOperation op) {
  const OpInfo *info =
      dtypeMapGet(&program->infos, mlirOperationGetName(op).ptr);
  return info ? info : dtypeAddOpInfo(program, op);
}

static inline DtypeRole roleOf(Program *program, MlirOperation op) {
  const DtypeOpProfile *row = infoOf(program, op)->row;
  if (!row)
    return DtypeRolePlain;
  return row->classify ? row->classify(op) : row->role;
}

/// Tells whether an op of this role is wide if an operand is.
static inline bool followsOperands(DtypeRole role) {
  return role >= DtypeRoleElementwise && role <= DtypeRoleReduction;
}

static inline const TypeChange *changeOf(Program *program, MlirValue value) {
  return changeOfType(&program->types, typeOf(value));
}

static inline bool hasTrait(Program *program, MlirOperation op,
                            unsigned trait) {
  return infoOf(program, op)->traits & trait;
}

/// Tells whether the op is a cast that can no longer go the way that its types
/// do.
bool dtypeNeedsRepair(Program *program, MlirOperation op);

/// For an op that casts its inputs to the type of its last operand: tells
/// whether it would need a cast that it cannot make, such as `bf16` to `f16`.
/// Verifiers do not check this. With `wideResults` the last operand keeps its
/// type.
bool dtypeMixesBadly(Program *program, MlirOperation op, bool wideResults);

//===- Ports: the operands, results and block arguments of an op ----------===//

/// Tells whether `op` ends a region and hands values to the op around it.
bool dtypeIsYield(Program *program, MlirOperation op);

/// Returns the yield that ends the block, or null.
MlirOperation dtypeYieldOf(Program *program, MlirBlock block);

/// Returns the op to which the ports of `op` belong: its parent, for a yield.
MlirOperation dtypeUnitOf(Program *program, MlirOperation op);

/// Returns the op to whose ports `value` belongs.
MlirOperation dtypeOwnerOf(Program *program, MlirValue value);

/// Tells whether the op's region is made from its operands' types. Such a
/// region has no ports and no sites.
bool dtypeHasImplicitRegion(Program *program, MlirOperation op);

/// `use` is null for a result or a block argument.
typedef void PortCallback(MlirValue value, MlirOpOperand use, void *userData);

/// Visits the ports of `op` and of its yields that mention a source type.
void dtypeForEachPort(Program *program, MlirOperation op,
                      PortCallback *callback, void *userData);

//===- Symbols ------------------------------------------------------------===//

/// Returns the record of a symbol, which is empty if nothing uses it.
Symbol *dtypeSymbolOf(Program *program, MlirOperation op);

/// Returns the op that `reference` names as seen from `user`, or null.
MlirOperation dtypeResolve(Program *program, MlirOperation user,
                           MlirAttribute reference);

/// Returns the function that a call names, if operands and results match its
/// signature by position. Otherwise null.
MlirOperation dtypeCalleeOf(Program *program, MlirOperation call);

/// Visits the symbols that the attributes of `op` name; null for one that is
/// not in the program.
void dtypeForEachSymbolUsed(Program *program, MlirOperation op,
                            void (*callback)(MlirOperation user,
                                             MlirOperation symbol,
                                             void *userData),
                            void *userData);

static inline bool isDeclaration(MlirOperation function) {
  return mlirBlockIsNull(bodyOf(function, 0));
}

/// Gives any function the inputs and results of a builtin function type.
void dtypeSetSignature(MlirOperation function, MlirType signature);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_PROGRAM_H
