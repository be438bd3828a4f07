// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Questions about buffers: what aliases what, and where a copy can stand in.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PLAN_BUFFERS_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PLAN_BUFFERS_H

#include "conversions/ChangeType/Plan/Plan.h"

/// Returns the buffer of which `buffer` is a view.
MlirValue dtypeRootOf(Program *program, MlirValue buffer);

bool dtypeMayAlias(Program *program, MlirValue a, MlirValue b);

/// Tells whether the buffer is a single local number, which is not storage.
bool dtypeIsVariable(Plan *plan, MlirValue buffer);

/// Tells whether a buffer of this type can be converted into a new one.
bool dtypeIsCopyable(Program *program, MlirType type);

/// Tells whether the use may be given a converted copy of its buffer.
bool dtypeMayCopy(Plan *plan, MlirOpOperand use);

/// Returns the ranked buffer behind a cast to an unranked one, or `buffer`.
MlirValue dtypeRankedSourceOf(MlirValue buffer);

/// False if a call in the program gives the function one buffer twice. `depth`
/// counts the callers that were followed, from 0.
bool dtypeGetsSeparateBuffers(Plan *plan, MlirOperation function, int depth);

Access dtypeAccessTo(Plan *plan, MlirValue buffer);

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PLAN_BUFFERS_H
