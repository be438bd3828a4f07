// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An accumulation is a cycle: a value that a loop carries, or a cell, whose
// next value comes from its last through a sum or a product. Such cycles may
// pass through inner loops, branches and calls, so they are found as the
// strongly connected components of the graph, with Tarjan's algorithm on an
// explicit stack.

#include "conversions/ChangeType/Plan/Plan.h"

typedef struct Visit {
  Node *node;
  /// The nodes from which its value comes, and how many have been followed.
  LIST(Node *) sources;
  size_t next;
  size_t order, low;
  bool onStack, accumulates;
} Visit;

typedef struct Search {
  Plan *plan;
  /// Also pass through what cannot be kept, to warn of it.
  bool forWarnings;
  bool metObstacle;
  Arena arena;
  Map visits, heads;
  LIST(Node *) starts;
  LIST(Visit *) path, stack;
} Search;

/// Returns why the node cannot be wide, or null.
static const char *obstacleAt(const Node *node) {
  if (node->kind == NodeCell && ((const Cell *)node)->depth == 0)
    return "it goes through memory, and no loop around it holds the address "
           "fixed";
  if (node->kind == NodeSlot && node->fate == FateChanged &&
      dtypeIsPublic((MlirOperation){node->ptr}))
    return "it goes through the signature of this public function";
  return NULL;
}

static void addSource(Search *search, Visit *visit, Node *source) {
  if (!source || !source->change || !source->change->castable ||
      source->change->pair != visit->node->change->pair)
    return;
  bool blocked = obstacleAt(source) != NULL;
  search->metObstacle |= blocked;
  if (!blocked || search->forWarnings)
    PUSH(&search->arena, visit->sources, source);
}

static void addOperands(Search *search, Visit *visit, MlirOperation op) {
  Program *program = search->plan->program;
  DtypeRole role = dtypeRoleOf(program, op);
  visit->accumulates = role == DtypeRoleSum || role == DtypeRoleProduct ||
                       role == DtypeRoleContractionInto;
  if (!visit->accumulates && role != DtypeRoleSelection &&
      role != DtypeRoleCast)
    return;
  // The last operand is a contraction's accumulator, but a mere destination
  // otherwise.
  intptr_t first = 0, end = numOperands(op);
  if (role == DtypeRoleContractionInto)
    first = end - 1;
  else if (dtypeHasImplicitRegion(program, op))
    --end;
  for (intptr_t i = first; i < end; ++i)
    addSource(search, visit,
              dtypeValueNode(&search->plan->graph, operandOf(op, i)));
}

static void enter(Search *search, Node *node) {
  Graph *graph = &search->plan->graph;
  Visit *visit = NEW(&search->arena, Visit, 1);
  *visit = (Visit){.node = node, .onStack = true};
  visit->order = visit->low = search->visits.size;
  dtypeMapSet(&search->arena, &search->visits, node, visit);
  PUSH(&search->arena, search->path, visit);
  PUSH(&search->arena, search->stack, visit);

  for (Link *link = dtypeLinksOf(graph, node); link; link = link->next)
    if (link->direction == FlowsIn)
      addSource(search, visit, link->node);
  if (node->kind == NodeUse)
    addSource(search, visit, dtypeValueNode(graph, valueAt(node)));
  else if (node->kind == NodeValue && mlirValueIsAOpResult(valueAt(node)))
    addOperands(search, visit, definingOp(valueAt(node)));
}

/// A variable is the accumulator itself, and is kept as a whole.
static bool keepVariable(Plan *plan, const Node *node) {
  if (node->kind != NodeCell)
    return false;
  MlirOperation access = ((const Cell *)node)->accesses.items[0];
  MlirValue buffer =
      operandOf(access, dtypeRoleOf(plan->program, access) == DtypeRoleStore);
  if (!isKept(plan, buffer.ptr) && !dtypeIsVariable(plan, buffer))
    return false;
  dtypeKeep(plan, dtypeValueNode(&plan->graph, buffer), FateWide,
            ReasonReductions);
  return true;
}

static void keepMember(Plan *plan, const Visit *visit) {
  keepVariable(plan, visit->node);
  dtypeKeep(plan, visit->node, FateWide, ReasonReductions);
  MlirOperation op = dtypeOpOfNode(&plan->graph, visit->node);
  if (visit->accumulates && dtypeRoleOf(plan->program, op) == DtypeRoleSum)
    dtypeKeepProducts(plan, op);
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

/// Takes the component whose first visit is `root` off the stack.
static void closeComponent(Search *search, const Visit *root) {
  size_t end = search->stack.size, begin = end;
  bool accumulates = false, isCarried = false;
  do {
    Visit *member = search->stack.items[--begin];
    member->onStack = false;
    accumulates |= member->accumulates;
    isCarried |= dtypeMapGet(&search->heads, member->node) != NULL;
  } while (search->stack.items[begin] != root);
  search->stack.size = begin;

  for (size_t i = begin; i < end && accumulates && isCarried; ++i) {
    if (!search->forWarnings)
      keepMember(search->plan, search->stack.items[i]);
    else if (warnAt(search->plan, search->stack.items[i]->node))
      break;
  }
}

static void searchFrom(Search *search, Node *start) {
  enter(search, start);
  while (search->path.size) {
    Visit *visit = search->path.items[search->path.size - 1];
    if (visit->next == visit->sources.size) {
      --search->path.size;
      if (visit->low == visit->order)
        closeComponent(search, visit);
      continue;
    }
    // A source is looked at again once its own search is over.
    const Visit *source =
        dtypeMapGet(&search->visits, visit->sources.items[visit->next]);
    if (!source) {
      enter(search, visit->sources.items[visit->next]);
      continue;
    }
    if (source->onStack && source->low < visit->low)
      visit->low = source->low;
    ++visit->next;
  }
}

static void searchAll(Search *search) {
  search->visits = (Map){0};
  for (size_t i = 0; i < search->starts.size; ++i) {
    Node *start = search->starts.items[i];
    bool blocked = obstacleAt(start) != NULL;
    search->metObstacle |= blocked;
    if ((!blocked || search->forWarnings) &&
        !dtypeMapGet(&search->visits, start))
      searchFrom(search, start);
  }
}

static void addHead(Search *search, Node *node) {
  if (node && node->change->castable && node->change->pair->narrows &&
      (node->fate == FateChanged || node->reason >= ReasonReductions)) {
    dtypeMapSet(&search->arena, &search->heads, node, node);
    PUSH(&search->arena, search->starts, node);
  }
}

/// A loop carries the arguments of its blocks, and so may any block but the
/// first.
static void addCarriedValues(Search *search, const Site *site) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(site->op); ++i) {
    bool carries = site->role == DtypeRoleLoop;
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(site->op, i)) {
      for (intptr_t j = 0; carries && j < mlirBlockGetNumArguments(block); ++j)
        addHead(search, dtypeValueNode(&search->plan->graph,
                                       mlirBlockGetArgument(block, j)));
      carries = true;
    }
  }
}

void dtypePlanAccumulations(Plan *plan) {
  Search search = {.plan = plan};
  for (size_t i = 0; i < plan->program->sites.size; ++i)
    if (plan->program->sites.items[i].hasRegions)
      addCarriedValues(&search, &plan->program->sites.items[i]);
  for (size_t i = 0; i < plan->cells.size; ++i)
    addHead(&search, &plan->cells.items[i]->node);
  searchAll(&search);
  search.forWarnings = true;
  if (search.metObstacle)
    searchAll(&search);
  dtypeArenaDestroy(&search.arena);
}
