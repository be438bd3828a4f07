// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which attributes of an op change with it. An attribute that describes the
// op's structure, such as an alignment or a list of dimensions, does not.

#ifndef DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_ATTRIBUTES_H
#define DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_ATTRIBUTES_H

#include "conversions/ChangeType/Program/Program.h"

typedef struct OpAttribute {
  MlirOperation op;
  MlirStringRef name;
  MlirAttribute value;
  bool inherent;
  /// Which numbers in it are data. Types in it always change.
  bool floatsChange, integersChange;
} OpAttribute;

/// Visits the attributes of `op` that may have to change. A function's
/// signature is not among them.
void dtypeForEachAttribute(Program *program, MlirOperation op,
                           void (*callback)(const OpAttribute *attribute,
                                            void *userData),
                           void *userData);

/// Returns the change that applies to a type or to numbers that `attr`, a part
/// of `attribute`, holds itself. Null if there is none.
const TypeChange *dtypeChangeOfAttribute(Program *program,
                                         const OpAttribute *attribute,
                                         MlirAttribute attr);

/// Returns the value of a constant op, or null.
MlirAttribute dtypeValueOfConstant(Program *program, MlirOperation op);

static inline void setAttribute(const OpAttribute *attribute,
                                MlirAttribute value) {
  if (attribute->inherent)
    mlirOperationSetInherentAttributeByName(attribute->op, attribute->name,
                                            value);
  else
    mlirOperationSetDiscardableAttributeByName(attribute->op, attribute->name,
                                               value);
}

#endif // DTYPE_CONVERSIONS_CHANGETYPE_PROGRAM_ATTRIBUTES_H
