// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An accumulation is a cycle: a value that a loop carries, or a cell, whose
// next value comes from its last through a sum or a product. Such cycles may
// pass through inner loops, branches and calls, so they are found as the
// strongly connected components of the graph, with Tarjan's algorithm on an
// explicit stack.

#include "conversions/ChangeType/Plan/Steps.h"

/// A node on Tarjan's stack.
typedef struct Visit {
  Node *node;
  /// Its unfollowed targets are those of the search from this index on.
  size_t firstTarget;
  /// The lowest place on the stack that it reaches.
  size_t low;
} Visit;

/// A node's `mark` is its place on the stack plus one, or one of these.
static const uint32_t unvisited = 0, finished = UINT32_MAX;

typedef struct Search {
  Plan *plan;
  /// Also pass through what cannot be kept, to warn of it.
  bool forWarnings;
  bool metObstacle;
  Arena arena;
  LIST(Node *) targets, visited;
  LIST(Visit) stack;
  /// The places on the stack of the nodes being searched from.
  LIST(size_t) path;
} Search;

/// Returns why the node cannot be wide, or null.
static const char *obstacleAt(const Node *node) {
  if (node->kind == NodeCell)
    return ((const Cell *)node)->obstacle;
  if (node->kind == NodeSlot && node->fate == FateChanged &&
      isPublic((MlirOperation){node->ptr}))
    return "it goes through the signature of this public function";
  return NULL;
}

static bool mayEnter(Search *search, const Node *node) {
  bool blocked = obstacleAt(node) != NULL;
  search->metObstacle |= blocked;
  return !blocked || search->forWarnings;
}

static void addTarget(Search *search, const Node *from, Node *to) {
  if (to && to->change && to->change->castable &&
      to->change->pair == from->change->pair && mayEnter(search, to))
    PUSH(&search->arena, search->targets, to);
}

static bool accumulates(DtypeRole role) {
  return role == DtypeRoleSum || role == DtypeRoleProduct ||
         role == DtypeRoleReduction || role == DtypeRoleContractionInto;
}

/// Returns an op that puts a part into `whole`, or null.
static MlirOperation findInsertion(Program *program, MlirValue whole) {
  FOR_EACH_USE (use, whole)
    if (mlirOpOperandGetOperandNumber(use) == 1 &&
        (infoOf(program, mlirOpOperandGetOwner(use))->flags & DtypeOpInserts))
      return mlirOpOperandGetOwner(use);
  return (MlirOperation){NULL};
}

static bool samePosition(MlirOperation extraction, MlirOperation insertion) {
  static const char *const positions[] = {"static_offsets", "static_position",
                                          "offsets"};
  for (intptr_t i = 0; i < COUNT(positions); ++i)
    if (!mlirAttributeEqual(attrOf(extraction, positions[i]),
                            attrOf(insertion, positions[i])))
      return false;
  for (intptr_t i = 1;
       i < numOperands(extraction) && i + 1 < numOperands(insertion); ++i)
    if (mlirTypeIsAIndex(typeOf(operandOf(extraction, i))) &&
        !mlirValueEqual(operandOf(extraction, i), operandOf(insertion, i + 1)))
      return false;
  return true;
}

/// Tells whether an accumulator that is this operand goes on in the op's
/// result. `insertion` is that of the operand.
static bool passesOn(Program *program, MlirOpOperand use,
                     MlirOperation insertion) {
  MlirOperation op = mlirOpOperandGetOwner(use);
  unsigned flags = infoOf(program, op)->flags;
  if (flags & DtypeOpExtracts)
    return insertion.ptr && samePosition(op, insertion);
  // The last operand of some ops is a mere destination.
  bool isLast = mlirOpOperandGetOperandNumber(use) == numOperands(op) - 1;
  switch (roleOf(program, op)) {
  case DtypeRoleContractionInto:
    return isLast;
  case DtypeRoleReduction:
    return numOperands(op) > 1 && !(flags & DtypeOpWholeBuffers) &&
           mlirTypeEqual(typeOf(mlirOpOperandGetValue(use)),
                         typeOf(resultOf(op, 0)));
  case DtypeRoleSum:
  case DtypeRoleProduct:
  case DtypeRoleSelection:
  case DtypeRoleCast:
    return !(isLast && (flags & DtypeOpWholeBuffers));
  default:
    return flags & DtypeOpInserts;
  }
}

static void followUses(Search *search, const Node *node) {
  Program *program = search->plan->program;
  Graph *graph = &search->plan->graph;
  MlirValue value = valueAt(node);
  MlirOperation insertion = findInsertion(program, value);
  FOR_EACH_USE (use, value) {
    MlirOperation op = mlirOpOperandGetOwner(use);
    if (numResults(op) && passesOn(program, use, insertion))
      addTarget(search, node, dtypeValueNode(graph, resultOf(op, 0)));
    else if (dtypeMayHaveLinks(program, op))
      addTarget(search, node, dtypeUseNode(graph, use));
  }
}

static void enter(Search *search, Node *node) {
  size_t place = search->stack.size;
  node->mark = (uint32_t)place + 1;
  PUSH(&search->arena, search->visited, node);
  PUSH(&search->arena, search->path, place);
  PUSH(&search->arena, search->stack,
       (Visit){node, search->targets.size, place});
  for (Link *link = dtypeLinksOf(&search->plan->graph, node); link;
       link = link->next)
    if (link->direction == FlowsOut)
      addTarget(search, node, link->node);
  if (valueAt(node).ptr)
    followUses(search, node);
}

/// Returns the role of the op whose result the node is.
static DtypeRole roleBehind(Plan *plan, const Node *node) {
  bool isResult = valueAt(node).ptr && mlirValueIsAOpResult(valueAt(node));
  return isResult ? roleOf(plan->program, definingOp(valueAt(node)))
                  : DtypeRolePlain;
}

/// A variable is the accumulator itself, and is kept as a whole.
static bool keepVariable(Plan *plan, const Node *node) {
  if (node->kind != NodeCell)
    return false;
  MlirOperation access = ((const Cell *)node)->accesses.items[0];
  MlirValue buffer =
      operandOf(access, roleOf(plan->program, access) == DtypeRoleStore);
  if (!isKeptValue(plan, buffer) && !dtypeIsVariable(plan, buffer))
    return false;
  dtypeKeep(plan, dtypeValueNode(&plan->graph, buffer), FateWide,
            ReasonReductions);
  return true;
}

static void keepMember(Plan *plan, Node *node) {
  keepVariable(plan, node);
  dtypeKeep(plan, node, FateWide, ReasonReductions);
  if (roleBehind(plan, node) == DtypeRoleSum)
    dtypeKeepProducts(plan, definingOp(valueAt(node)));
}

/// Returns whether it warned.
static bool warnAt(Plan *plan, const Node *node) {
  const char *obstacle = obstacleAt(node);
  if (!obstacle || keepVariable(plan, node))
    return false;
  MlirOperation op = {node->ptr};
  if (node->kind == NodeCell) {
    const Cell *cell = (const Cell *)node;
    op = cell->accesses.items[cell->accesses.size - 1];
  }
  dtypeWarnNarrowSum(&plan->warnings, op, node->change->pair, obstacle);
  return true;
}

/// A loop carries the arguments of its blocks, and so may any block but a
/// first.
static bool carries(Plan *plan, MlirBlock block) {
  return roleOf(plan->program, mlirBlockGetParentOperation(block)) ==
             DtypeRoleLoop ||
         !mlirBlockEqual(
             block, mlirRegionGetFirstBlock(mlirBlockGetParentRegion(block)));
}

static bool isCarried(Plan *plan, const Node *node) {
  MlirValue value = valueAt(node);
  return node->kind == NodeCell ||
         (value.ptr && mlirValueIsABlockArgument(value) &&
          carries(plan, mlirBlockArgumentGetOwner(value)));
}

/// Takes the component from `begin` on off the stack.
static void closeComponent(Search *search, size_t begin) {
  const Visit *members = search->stack.items;
  size_t end = search->stack.size;
  bool sums = false, loops = false;
  for (size_t i = begin; i < end; ++i)
    members[i].node->mark = finished;
  for (size_t i = begin; i < end && end - begin > 1; ++i) {
    sums = sums || accumulates(roleBehind(search->plan, members[i].node));
    loops = loops || isCarried(search->plan, members[i].node);
  }
  search->stack.size = begin;
  for (size_t i = begin; i < end && sums && loops; ++i) {
    if (!search->forWarnings)
      keepMember(search->plan, members[i].node);
    else if (warnAt(search->plan, members[i].node))
      break;
  }
  dtypePropagate(search->plan);
}

static void searchFrom(Search *search, Node *start) {
  enter(search, start);
  while (search->path.size) {
    size_t place = search->path.items[search->path.size - 1];
    Visit *visit = &search->stack.items[place];
    if (search->targets.size == visit->firstTarget) {
      --search->path.size;
      if (visit->low == place)
        closeComponent(search, place);
      continue;
    }
    // A target is looked at again once its own search is over.
    Node *target = search->targets.items[search->targets.size - 1];
    if (target->mark == unvisited) {
      enter(search, target);
      continue;
    }
    if (target->mark != finished &&
        search->stack.items[target->mark - 1].low < visit->low)
      visit->low = search->stack.items[target->mark - 1].low;
    --search->targets.size;
  }
}

static void startAt(Search *search, Node *node) {
  if (node && node->mark == unvisited && node->change->castable &&
      node->change->pair->narrows &&
      (node->fate == FateChanged || node->reason >= ReasonReductions) &&
      mayEnter(search, node))
    searchFrom(search, node);
}

static void startAtArguments(Search *search, MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i))
      for (intptr_t j = 0;
           j < mlirBlockGetNumArguments(block) && carries(search->plan, block);
           ++j)
        startAt(search, dtypeValueNode(&search->plan->graph,
                                       mlirBlockGetArgument(block, j)));
}

static void searchAll(Search *search) {
  Plan *plan = search->plan;
  for (size_t i = 0; i < plan->program->sites.size; ++i)
    if (plan->program->sites.items[i].hasRegions)
      startAtArguments(search, plan->program->sites.items[i].op);
  for (size_t i = 0; i < plan->cells.size; ++i)
    startAt(search, &plan->cells.items[i]->node);
  while (search->visited.size)
    search->visited.items[--search->visited.size]->mark = unvisited;
}

void dtypePlanAccumulations(Plan *plan) {
  Search search = {.plan = plan};
  searchAll(&search);
  search.forWarnings = true;
  if (search.metObstacle)
    searchAll(&search);
  dtypeArenaDestroy(&search.arena);
}
