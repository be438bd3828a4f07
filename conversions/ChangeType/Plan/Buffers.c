// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A buffer cannot be cast, only copied. These are the questions that decide
// whether a copy can stand in for it; where none can, the buffer is kept.

#include "conversions/ChangeType/Plan/Buffers.h"

#include "conversions/ChangeType/Profiles/Casts.h"

MlirValue dtypeRootOf(Program *program, MlirValue buffer) {
  for (;;) {
    MlirOperation op = definingOp(buffer);
    if (mlirOperationIsNull(op) || roleOf(program, op) != DtypeRoleShape ||
        numOperands(op) == 0)
      return buffer;
    buffer = operandOf(op, 0);
  }
}

static bool isAllocated(Program *program, MlirValue root) {
  MlirOperation op = definingOp(root);
  return !mlirOperationIsNull(op) && roleOf(program, op) == DtypeRoleEmpty;
}

/// An allocation, a global or a function's argument, and so no other
/// allocation.
static bool hasKnownOrigin(Program *program, MlirValue root) {
  MlirOperation op = dtypeOwnerOf(program, root);
  if (hasTrait(program, op, DtypeTraitFunction))
    return mlirBlockEqual(mlirBlockArgumentGetOwner(root), bodyOf(op, 0));
  return isAllocated(program, root) || isA(op, "memref.get_global");
}

bool dtypeMayAlias(Program *program, MlirValue a, MlirValue b) {
  a = dtypeRootOf(program, a);
  b = dtypeRootOf(program, b);
  return mlirValueEqual(a, b) ||
         !((isAllocated(program, a) && hasKnownOrigin(program, b)) ||
           (isAllocated(program, b) && hasKnownOrigin(program, a)));
}

bool dtypeIsVariable(Plan *plan, MlirValue buffer) {
  MlirType type = typeOf(buffer);
  if (!mlirTypeIsAMemRef(type) || !isAllocated(plan->program, buffer))
    return false;
  for (intptr_t i = 0; i < mlirShapedTypeGetRank(type); ++i)
    if (mlirShapedTypeGetDimSize(type, i) != 1)
      return false;
  FOR_EACH_USE (use, buffer) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    DtypeRole role = roleOf(plan->program, user);
    if (role != DtypeRoleLoad && role != DtypeRoleStore &&
        !isA(user, "memref.dealloc") &&
        !(infoOf(plan->program, user)->flags & DtypeOpWholeBuffers))
      return false;
  }
  return true;
}

bool dtypeIsCopyable(Program *program, MlirType type) {
  if (!mlirTypeIsAMemRef(type) ||
      !mlirAttributeIsNull(mlirMemRefTypeGetMemorySpace(type)))
    return false;
  const TypeChange *element = changeOfType(&program->types, elementOf(type));
  bool holdsNumbers =
      mlirTypeIsAComplex(element->from) || dtypeFormatOf(element->from).width;
  if (!holdsNumbers || mlirTypeIsNull(element->to) ||
      !dtypeCanCastStandard(element->from, element->to, NULL))
    return false;
  intptr_t rank = mlirShapedTypeGetRank(type);
  int64_t offset, *strides = NEW(program->arena, int64_t, rank);
  if (failed(mlirMemRefTypeGetStridesAndOffset(type, strides, &offset)))
    return false;
  for (intptr_t i = 0; i < rank; ++i)
    if (strides[i] < 0 && mlirShapedTypeIsStaticStrideOrOffset(strides[i]))
      return false;
  return true;
}

MlirValue dtypeRankedSourceOf(MlirValue buffer) {
  MlirOperation op = definingOp(buffer);
  return mlirTypeIsAUnrankedMemRef(typeOf(buffer)) && isA(op, "memref.cast")
             ? operandOf(op, 0)
             : buffer;
}

/// Tells whether no two buffers of the call are known to share memory. Two
/// arguments of the caller do if one of its own calls says so.
static bool passesSeparateBuffers(Plan *plan, MlirOperation call, int depth) {
  Program *program = plan->program;
  Arena arena = {0};
  Map roots = {0};
  MlirOperation caller = {NULL};
  intptr_t arguments = 0;
  bool separate = true;
  for (intptr_t i = 0; i < numOperands(call) && separate; ++i) {
    if (!dtypeIsBuffer(typeOf(operandOf(call, i))))
      continue;
    MlirValue root = dtypeRootOf(program, operandOf(call, i));
    separate = !dtypeMapGet(&roots, root.ptr);
    dtypeMapSet(&arena, &roots, root.ptr, root.ptr);
    if (hasTrait(program, dtypeOwnerOf(program, root), DtypeTraitFunction)) {
      caller = dtypeOwnerOf(program, root);
      ++arguments;
    }
  }
  dtypeArenaDestroy(&arena);
  return separate &&
         (arguments < 2 || dtypeGetsSeparateBuffers(plan, caller, depth + 1));
}

/// The maps of the plan hold pointers to these.
static const bool answers[] = {false, true};

bool dtypeGetsSeparateBuffers(Plan *plan, MlirOperation function, int depth) {
  enum { MaxCallDepth = 256 };
  const bool *known = dtypeMapGet(&plan->separate, function.ptr);
  if (known || depth > MaxCallDepth)
    return known && *known;
  // A recursive call adds no aliases of its own by passing the arguments on.
  dtypeMapSet(plan->program->arena, &plan->separate, function.ptr,
              &answers[true]);
  const Symbol *symbol = dtypeSymbolOf(plan->program, function);
  bool separate = true;
  for (size_t i = 0; i < symbol->users.size && separate; ++i)
    separate = passesSeparateBuffers(plan, symbol->users.items[i], depth);
  dtypeMapSet(plan->program->arena, &plan->separate, function.ptr,
              &answers[separate]);
  return separate;
}

/// A copy is wrong if the callee can reach the same memory another way, free
/// it, or hand it back.
static bool copiesAreFaithful(Plan *plan, MlirOperation call,
                              MlirOperation callee) {
  Program *program = plan->program;
  for (intptr_t i = 0; i < numResults(call); ++i)
    if (changeOf(program, resultOf(call, i)) &&
        dtypeIsBuffer(typeOf(resultOf(call, i))))
      return false;
  for (intptr_t i = 0;
       callee.ptr && !isDeclaration(callee) && i < numOperands(call); ++i) {
    MlirValue buffer = operandOf(call, i);
    if (!changeOf(program, buffer) || !mlirTypeIsAMemRef(typeOf(buffer)))
      continue;
    Access access =
        dtypeAccessTo(plan, mlirBlockGetArgument(bodyOf(callee, 0), i));
    if (access == AccessEscape ||
        isA(definingOp(dtypeRootOf(program, buffer)), "memref.get_global"))
      return false;
  }
  return passesSeparateBuffers(plan, call, 0);
}

static bool mayCopyForCall(Plan *plan, MlirOperation call, MlirValue buffer) {
  MlirOperation callee = dtypeCalleeOf(plan->program, call);
  // Within changed code it is better to keep a buffer than to copy it, unless
  // the callee takes any rank: then it is a helper that the whole program may
  // use.
  if (!dtypeMapGet(&plan->fences, call.ptr) &&
      !(callee.ptr && (dtypeMapGet(&plan->fences, callee.ptr) ||
                       mlirTypeIsAUnrankedMemRef(typeOf(buffer)))))
    return false;
  const bool *answer = dtypeMapGet(&plan->separate, call.ptr);
  if (!answer) {
    answer = &answers[copiesAreFaithful(plan, call, callee)];
    dtypeMapSet(plan->program->arena, &plan->separate, call.ptr, answer);
  }
  return *answer;
}

bool dtypeMayCopy(Plan *plan, MlirOpOperand use) {
  MlirOperation op = mlirOpOperandGetOwner(use);
  MlirValue buffer = mlirOpOperandGetValue(use);
  const OpInfo *info = infoOf(plan->program, op);
  bool allowed = info->traits & DtypeTraitCall
                     ? mayCopyForCall(plan, op, buffer)
                     : info->flags & DtypeOpWholeBuffers;
  return allowed &&
         dtypeIsCopyable(plan->program, typeOf(dtypeRankedSourceOf(buffer)));
}

/// Follows a buffer through its views, round loops and into callees.
typedef struct Trace {
  Plan *plan;
  Arena arena;
  Map seen;
  LIST(Node *) nodes;
  Access access;
} Trace;

static void follow(Trace *trace, Node *node) {
  if (node && !dtypeMapGet(&trace->seen, node)) {
    dtypeMapSet(&trace->arena, &trace->seen, node, node);
    PUSH(&trace->arena, trace->nodes, node);
  }
}

static void note(Trace *trace, Access access) {
  if (access > trace->access)
    trace->access = access;
}

/// Returns whether the node hands its buffer on to another.
static bool followLinks(Trace *trace, Node *node) {
  bool flows = false;
  for (Link *l = dtypeLinksOf(&trace->plan->graph, node); l; l = l->next) {
    if (l->direction == FlowsOut && dtypeIsBuffer(l->node->change->from)) {
      follow(trace, l->node);
      flows = true;
    }
  }
  return flows;
}

static void traceUse(Trace *trace, MlirOpOperand use) {
  Program *program = trace->plan->program;
  Node *node = dtypeUseNode(&trace->plan->graph, use);
  MlirOperation op = mlirOpOperandGetOwner(use);
  MlirValue buffer = mlirOpOperandGetValue(use);
  if (dtypeIsYield(program, op) &&
      (!dtypeLinksOf(&trace->plan->graph, node) ||
       hasTrait(program, parentOf(op), DtypeTraitFunction)))
    note(trace, AccessEscape);
  if (followLinks(trace, node))
    return;
  unsigned effects = dtypeOperationGetEffects(op, buffer);
  if ((effects & DtypeEffectFree) || (roleOf(program, op) == DtypeRoleStore &&
                                      mlirValueEqual(operandOf(op, 0), buffer)))
    note(trace, AccessEscape);
  if (effects & (DtypeEffectWrite | DtypeEffectUnknown))
    note(trace, AccessMayWrite);
  for (intptr_t i = 0; i < numResults(op); ++i) {
    MlirType type = typeOf(resultOf(op, i));
    if (dtypeIsBuffer(type))
      follow(trace, dtypeValueNode(&trace->plan->graph, resultOf(op, i)));
    else if (mlirTypeIsATensor(type)) // It may be bufferized in place.
      note(trace, AccessMayWrite);
  }
}

Access dtypeAccessTo(Plan *plan, MlirValue buffer) {
  static const Access results[] = {AccessRead, AccessMayWrite, AccessWrite,
                                   AccessEscape};
  const Access *known = dtypeMapGet(&plan->accesses, buffer.ptr);
  if (known)
    return *known;
  Trace trace = {.plan = plan};
  follow(&trace, dtypeValueNode(&plan->graph, buffer));
  for (size_t i = 0; i < trace.nodes.size; ++i) {
    Node *node = trace.nodes.items[i];
    if (valueAt(node).ptr)
      FOR_EACH_USE (use, valueAt(node))
        traceUse(&trace, use);
    else if (!followLinks(&trace, node))
      note(&trace, AccessMayWrite);
  }
  dtypeArenaDestroy(&trace.arena);
  dtypeMapSet(plan->program->arena, &plan->accesses, buffer.ptr,
              &results[trace.access]);
  return trace.access;
}
