// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the addresses that a loop both loads and stores, and links the stores
// to the loads. An accumulation through memory is then a cycle like any other.

#include "conversions/ChangeType/Plan/Steps.h"

/// How far an index is followed back through the ops that compute it.
enum { MaxDepth = 6, MaxSources = 32 };

/// Each cell costs a search of its loop and a new loop op.
enum { MaxCellsInLoop = 256 };

static bool isStore(Program *program, MlirOperation op) {
  return roleOf(program, op) == DtypeRoleStore;
}

static MlirValue bufferOf(Program *program, MlirOperation access) {
  return operandOf(access, isStore(program, access));
}

static MlirType accessedType(Program *program, MlirOperation access) {
  return typeOf(isStore(program, access) ? operandOf(access, 0)
                                         : resultOf(access, 0));
}

/// The operands that say where an op reads or writes.
typedef struct Address {
  MlirValue operands[MaxSources];
  intptr_t size;
  /// The op reads a padding outside its buffer, so not only what was stored.
  bool padded;
} Address;

static bool getAddress(Program *program, MlirOperation op, Address *address) {
  address->operands[0] = bufferOf(program, op);
  address->size = 1;
  address->padded = isA(op, "vector.transfer_read");
  for (intptr_t i = isStore(program, op) + 1; i < numOperands(op); ++i) {
    MlirValue operand = operandOf(op, i);
    if (address->size == MaxSources)
      return false;
    if (!address->padded || !changeOf(program, operand))
      address->operands[address->size++] = operand;
  }
  return true;
}

/// Returns the op that computes `value` from its operands alone, or null.
static MlirOperation formulaOf(MlirValue value, int depth) {
  MlirOperation op = definingOp(value);
  bool isFormula = depth < MaxDepth && op.ptr && numResults(op) == 1 &&
                   !mlirOperationGetNumRegions(op) &&
                   dtypeOperationIsEffectFree(op);
  return isFormula ? op : (MlirOperation){NULL};
}

static uintptr_t mix(uintptr_t hash, const void *part) {
  return (hash ^ (uintptr_t)part) * 0x100000001b3U + (hash >> 29);
}

/// The same for two values that are computed alike.
static uintptr_t hashValue(uintptr_t hash, MlirValue value, int depth) {
  MlirOperation op = formulaOf(value, depth);
  if (!op.ptr)
    return mix(hash, value.ptr);
  hash = mix(mix(hash, mlirOperationGetName(op).ptr), attrOf(op, "value").ptr);
  for (intptr_t i = 0; i < numOperands(op); ++i)
    hash = hashValue(hash, operandOf(op, i), depth + 1);
  return hash;
}

static bool sameValue(MlirValue a, MlirValue b, int depth) {
  if (mlirValueEqual(a, b))
    return true;
  MlirOperation x = formulaOf(a, depth), y = formulaOf(b, depth);
  if (!x.ptr || !y.ptr || !isA(x, nameOf(y)) ||
      numOperands(x) != numOperands(y) ||
      !mlirTypeEqual(typeOf(a), typeOf(b)) ||
      !mlirAttributeEqual(dtypeOperationGetInherentAttributes(x),
                          dtypeOperationGetInherentAttributes(y)))
    return false;
  for (intptr_t i = 0; i < numOperands(x); ++i)
    if (!sameValue(operandOf(x, i), operandOf(y, i), depth + 1))
      return false;
  return true;
}

static MlirAttribute mapOf(MlirOperation access) {
  MlirAttribute map = attrOf(access, "map");
  return map.ptr ? map : attrOf(access, "permutation_map");
}

static bool sameAddress(Program *program, MlirOperation a, MlirOperation b) {
  Address x, y;
  if (!getAddress(program, a, &x) || !getAddress(program, b, &y) ||
      x.size != y.size || !mlirAttributeEqual(mapOf(a), mapOf(b)) ||
      !mlirTypeEqual(accessedType(program, a), accessedType(program, b)))
    return false;
  for (intptr_t i = 0; i < x.size; ++i)
    if (!sameValue(x.operands[i], y.operands[i], 0))
      return false;
  return true;
}

/// The ops within which an address varies.
typedef struct Scopes {
  MlirOperation ops[MaxSources];
  intptr_t size;
  /// The address is read from memory, as in a histogram.
  bool dependsOnData;
} Scopes;

static bool variesIn(const Scopes *scopes, MlirOperation op) {
  for (intptr_t i = 0; i < scopes->size; ++i)
    if (mlirOperationEqual(scopes->ops[i], op))
      return true;
  return scopes->size == MaxSources;
}

static void addScopes(Program *program, Scopes *scopes, MlirValue value,
                      int depth) {
  MlirOperation op = formulaOf(value, depth);
  if (!op.ptr) {
    MlirOperation source = definingOp(value);
    MlirOperation scope =
        source.ptr ? parentOf(source) : dtypeOwnerOf(program, value);
    bool isLoop = roleOf(program, scope) == DtypeRoleLoop;
    scopes->dependsOnData |=
        isLoop && source.ptr && roleOf(program, source) == DtypeRoleLoad;
    if (variesIn(scopes, scope))
      return;
    scopes->ops[scopes->size++] = scope;
    // The counter of a tile's loop depends on its bounds.
    if (source.ptr || !isLoop)
      return;
    op = scope;
  }
  for (intptr_t i = 0; i < numOperands(op) && depth < MaxDepth; ++i)
    addScopes(program, scopes, operandOf(op, i), depth + 1);
}

/// The ops through which the rewrite can carry a value.
static bool canCarry(MlirOperation op) {
  return isA(op, "scf.for") || isA(op, "affine.for") || isA(op, "scf.if") ||
         isA(op, "affine.if");
}

/// Where an access belongs.
typedef struct Place {
  /// The outermost loop in which the address is fixed, at `depth` above the
  /// access. With depth 0, the innermost loop, if an outer one returns to the
  /// address.
  MlirOperation loop;
  int depth;
} Place;

/// The loop is null if none returns to the address.
static Place placeOf(Program *program, MlirOperation access,
                     const Address *address) {
  Scopes scopes = {.size = 0};
  for (intptr_t i = 0; i < address->size; ++i)
    addScopes(program, &scopes, address->operands[i], 0);
  MlirOperation allocation =
      definingOp(dtypeRootOf(program, address->operands[0]));

  Place place = {{NULL}, 0};
  MlirOperation innermost = {NULL}, op = access;
  bool fixed = true, returns = scopes.dependsOnData;
  for (int depth = 1; !mlirOperationEqual(op, program->root); ++depth) {
    op = parentOf(op);
    if (allocation.ptr && !isA(allocation, "memref.get_global") &&
        mlirOperationEqual(op, parentOf(allocation)))
      break;
    fixed &= canCarry(op) && !variesIn(&scopes, op);
    if (roleOf(program, op) != DtypeRoleLoop)
      continue;
    innermost = innermost.ptr ? innermost : op;
    returns |= !variesIn(&scopes, op);
    if (fixed)
      place = (Place){op, depth};
  }
  return place.depth || !returns ? place : (Place){innermost, 0};
}

typedef struct Finder {
  Plan *plan;
  Arena arena;
  /// The buffers in which loops store to one place again, and the cells by hash
  /// and by access.
  Map stored, byHash, byAccess;
  /// Whether a buffer is a variable, and how many cells a loop has.
  Map variables, counts;
  LIST(Cell *) cells;
  /// The cell whose loop is being searched for other writers.
  Cell *current;
} Finder;

/// A variable is one cell for as long as it lives, whatever the form of its
/// loops.
static Place findPlace(Finder *finder, const Site *site, Address *address) {
  Program *program = finder->plan->program;
  if (!getAddress(program, site->op, address))
    return (Place){{NULL}, 0};
  MlirValue buffer = address->operands[0];
  bool *isVariable = dtypeMapGet(&finder->variables, buffer.ptr);
  if (!isVariable && definingOp(buffer).ptr) {
    isVariable = NEW(&finder->arena, bool, 1);
    *isVariable = dtypeIsVariable(finder->plan, buffer);
    dtypeMapSet(&finder->arena, &finder->variables, buffer.ptr, isVariable);
  }
  if (isVariable && *isVariable)
    return (Place){definingOp(buffer), 0};
  return site->inLoop ? placeOf(program, site->op, address)
                      : (Place){{NULL}, 0};
}

static void addAccess(Finder *finder, const Site *site) {
  Program *program = finder->plan->program;
  MlirOperation op = site->op;
  Address address;
  Place place = findPlace(finder, site, &address);
  if (!place.loop.ptr)
    return;
  uintptr_t hash = mix(mix(0, place.loop.ptr), mapOf(op).ptr);
  for (intptr_t i = 0; i < address.size; ++i)
    hash = hashValue(hash, address.operands[i], 0);
  const void *key = (const void *)(hash | 1);

  Cell *cell = dtypeMapGet(&finder->byHash, key);
  if (!cell) {
    cell = NEW(program->arena, Cell, 1);
    const TypeChange *change =
        changeOfType(&program->types, accessedType(program, op));
    cell->node =
        (Node){.ptr = place.loop.ptr, .change = change, .kind = NodeCell};
    cell->depth = place.depth;
    dtypeMapSet(&finder->arena, &finder->byHash, key, cell);
    PUSH(&finder->arena, finder->cells, cell);
  } else if (cell->node.ptr != place.loop.ptr || !cell->depth != !place.depth ||
             !sameAddress(program, cell->accesses.items[0], op)) {
    return;
  }
  cell->shared |= address.padded;
  PUSH(program->arena, cell->accesses, op);
  dtypeMapSet(&finder->arena, &finder->byAccess, op.ptr, cell);
}

static MlirWalkResult findOtherWriter(MlirOperation op, void *userData) {
  Finder *finder = userData;
  Program *program = finder->plan->program;
  Cell *cell = finder->current;
  MlirValue buffer = bufferOf(program, cell->accesses.items[0]);
  if (dtypeMapGet(&finder->byAccess, op.ptr) == cell)
    return MlirWalkResultAdvance;
  cell->shared |=
      (dtypeOperationGetEffects(op, buffer) & DtypeEffectUnknown) != 0;
  for (intptr_t i = 0; i < numOperands(op); ++i) {
    MlirValue other = operandOf(op, i);
    cell->shared |= dtypeIsBuffer(typeOf(other)) &&
                    (dtypeOperationGetEffects(op, other) & DtypeEffectWrite) &&
                    dtypeMayAlias(program, other, buffer);
  }
  return cell->shared ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

static const char *findObstacle(Finder *finder, Cell *cell) {
  if (cell->depth == 0)
    return "it goes through memory, and no loop around it holds the address "
           "fixed";
  uintptr_t count = (uintptr_t)dtypeMapGet(&finder->counts, cell->node.ptr);
  if (count == MaxCellsInLoop)
    return "its loop has more than 256 accumulators in memory";
  dtypeMapSet(&finder->arena, &finder->counts, cell->node.ptr,
              (void *)(count + 1));
  finder->current = cell;
  mlirOperationWalk((MlirOperation){cell->node.ptr}, findOtherWriter, finder,
                    MlirWalkPreOrder);
  // The rewrite checks a shared cell by comparing bits, as it can for builtin
  // numbers.
  if (cell->shared &&
      dtypeFormatOf(elementOf(cell->node.change->from)).width == 0)
    return "something else in its loop may write to the same place";
  return NULL;
}

static void linkCell(Finder *finder, Cell *cell) {
  Plan *plan = finder->plan;
  size_t stores = 0;
  for (size_t i = 0; i < cell->accesses.size; ++i)
    stores += isStore(plan->program, cell->accesses.items[i]);
  if (stores == 0 || stores == cell->accesses.size)
    return;
  cell->obstacle = findObstacle(finder, cell);
  for (size_t i = 0; i < cell->accesses.size; ++i) {
    MlirOperation op = cell->accesses.items[i];
    if (isStore(plan->program, op))
      dtypeLink(&plan->graph, &cell->node, operandNode(&plan->graph, op, 0),
                FlowsIn);
    else
      dtypeLink(&plan->graph, &cell->node,
                dtypeValueNode(&plan->graph, resultOf(op, 0)), FlowsOut);
  }
  PUSH(plan->program->arena, plan->cells, cell);
}

/// Returns the root of the buffer, if the site is an access that narrows.
static const void *narrowingRoot(Plan *plan, const Site *site) {
  if (site->role != DtypeRoleLoad && site->role != DtypeRoleStore)
    return NULL;
  Program *program = plan->program;
  const TypeChange *change =
      changeOfType(&program->types, accessedType(program, site->op));
  MlirValue buffer = bufferOf(program, site->op);
  if (!change || !change->castable || !change->pair->narrows ||
      !changeOf(program, buffer) || isKeptOp(plan, site->op) ||
      (infoOf(program, parentOf(site->op))->flags & DtypeOpSealed))
    return NULL;
  return dtypeRootOf(program, buffer).ptr;
}

bool dtypeIsRevisited(Plan *plan, MlirOperation op, MlirValue buffer) {
  return placeOf(plan->program, op, &(Address){{buffer}, 1, false}).loop.ptr !=
         NULL;
}

void dtypePlanCells(Plan *plan) {
  Finder finder = {.plan = plan};
  const Site *sites = plan->program->sites.items;
  size_t count = plan->program->sites.size;
  for (size_t i = 0; i < count; ++i) {
    const void *root =
        sites[i].role == DtypeRoleStore ? narrowingRoot(plan, &sites[i]) : NULL;
    Address address;
    if (root && findPlace(&finder, &sites[i], &address).loop.ptr)
      dtypeMapSet(&finder.arena, &finder.stored, root, root);
  }
  for (size_t i = 0; i < count && finder.stored.size; ++i) {
    const void *root = narrowingRoot(plan, &sites[i]);
    if (root && dtypeMapGet(&finder.stored, root))
      addAccess(&finder, &sites[i]);
  }
  for (size_t i = 0; i < finder.cells.size; ++i)
    linkCell(&finder, finder.cells.items[i]);
  dtypeArenaDestroy(&finder.arena);
}
