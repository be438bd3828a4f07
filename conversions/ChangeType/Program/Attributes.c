// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A profile names the data of its ops. For an op that none knows, the usual
// names of a constant's value count, and if it is unregistered, so does any
// float.

#include "conversions/ChangeType/Program/Attributes.h"

#include "conversions/ChangeType/Profiles/Profiles.h"

static const char usualData[] = "value values initial_value";

/// These hold the types of what pointers point to, which never change.
static const char fixedNames[] = "function_type arg_attrs res_attrs";

static void visit(const OpInfo *info, OpAttribute attribute,
                  void (*callback)(const OpAttribute *, void *),
                  void *userData) {
  const char *name = attribute.name.data;
  bool isRegistered = info->traits & DtypeTraitRegistered;
  if (isRegistered && attribute.inherent && dtypeMatchesAny(fixedNames, name))
    return;
  if (attribute.inherent || !isRegistered) {
    attribute.integersChange =
        dtypeMatchesAny(info->row ? info->row->data : usualData, name);
    attribute.floatsChange =
        attribute.integersChange || (!isRegistered && !info->row);
  }
  callback(&attribute, userData);
}

/// The fast way, for the trusted ops that make up most programs.
static void visitListed(MlirOperation op, const char *names,
                        void (*callback)(const OpAttribute *, void *),
                        void *userData) {
  for (const char *at = names; at && *at; at += strspn(at, " ")) {
    MlirStringRef name = mlirStringRefCreate(at, strcspn(at, " "));
    MlirAttribute value = mlirOperationGetInherentAttributeByName(op, name);
    if (!mlirAttributeIsNull(value))
      callback(&(OpAttribute){op, name, value, true, true, true}, userData);
    at += name.length;
  }
}

void dtypeForEachAttribute(Program *program, MlirOperation op,
                           void (*callback)(const OpAttribute *attribute,
                                            void *userData),
                           void *userData) {
  const OpInfo *info = infoOf(program, op);
  if (info->trusted) {
    visitListed(op, info->row->data, callback, userData);
  } else {
    MlirAttribute all = dtypeOperationGetInherentAttributes(op);
    for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(all); ++i) {
      MlirNamedAttribute a = mlirDictionaryAttrGetElement(all, i);
      visit(info,
            (OpAttribute){op, mlirIdentifierStr(a.name), a.attribute,
                          .inherent = true},
            callback, userData);
    }
  }
  for (intptr_t i = 0; i < mlirOperationGetNumDiscardableAttributes(op); ++i) {
    MlirNamedAttribute a = mlirOperationGetDiscardableAttribute(op, i);
    visit(info,
          (OpAttribute){op, mlirIdentifierStr(a.name), a.attribute,
                        .inherent = false},
          callback, userData);
  }
}

const TypeChange *dtypeChangeOfAttribute(Program *program,
                                         const OpAttribute *attribute,
                                         MlirAttribute attr) {
  if (mlirAttributeIsAType(attr)) {
    const TypeChange *change =
        changeOfType(&program->types, mlirTypeAttrGetValue(attr));
    bool accumulates =
        infoOf(program, attribute->op)->flags & DtypeOpNamesAccumulator;
    return change && change->pair->narrows && accumulates ? NULL : change;
  }
  if (!attribute->floatsChange)
    return NULL;
  const TypeChange *change =
      changeOfType(&program->types, mlirAttributeGetType(attr));
  bool isFloat = change && change->pair->fromFormat.family == DtypeFamilyFloat;
  return isFloat || attribute->integersChange ? change : NULL;
}

MlirAttribute dtypeValueOfConstant(Program *program, MlirOperation op) {
  const DtypeOpProfile *row = infoOf(program, op)->row;
  if (!row || row->role != DtypeRoleConstant || !row->data)
    return mlirAttributeGetNull();
  return attrOf(op, row->data);
}
