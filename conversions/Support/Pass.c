// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs nested passes, and reads the text of options.

#include "conversions/Support/Pass.h"

#include "conversions/Support/Diagnostics.h"
#include "conversions/Support/IR.h"

MlirLogicalResult dtypeRunNestedPass(DtypePassRun *run, MlirOperation op,
                                     MlirPass pass, const char *options) {
  MlirPassManager manager = mlirPassManagerCreateOnOperation(
      mlirOperationGetContext(op), str(nameOf(op)));
  Label error = {""};
  MlirLogicalResult result =
      dtypePassParseOptions(pass, str(options), dtypeLabelAppend, &error);
  mlirPassManagerAddOwnedPass(manager, pass);
  result = failed(result)
               ? dtypeError(locOf(op), "%s", error.text)
               : dtypePassRunPipeline(
                     run, mlirPassManagerGetAsOpPassManager(manager), op);
  mlirPassManagerDestroy(manager);
  return result;
}

int dtypeOptionChoose(MlirLocation loc, const char *option, MlirStringRef value,
                      const char *const *choices) {
  Label list = {""};
  for (int i = 0; choices[i]; ++i) {
    if (mlirStringRefEqual(value, str(choices[i])))
      return i;
    dtypeLabelAppend(str(i ? ", " : ""), &list);
    dtypeLabelAppend(str(choices[i]), &list);
  }
  dtypeError(loc, "unknown value '%.*s' for option '%s'; the choices are: %s",
             (int)value.length, value.data, option, list.text);
  return -1;
}

int dtypeOptionFlag(MlirLocation loc, const char *option, MlirStringRef value) {
  static const char *const choices[] = {"false", "true", "0", "1", NULL};
  int choice =
      value.length ? dtypeOptionChoose(loc, option, value, choices) : 1;
  return choice < 0 ? -1 : choice % 2;
}

bool dtypeOptionNextItem(MlirStringRef *list, MlirStringRef *item) {
  if (list->length == 0)
    return false;
  const char *comma = memchr(list->data, ',', list->length);
  size_t length = comma ? (size_t)(comma - list->data) : list->length;
  size_t taken = length + (comma != NULL);
  *item = mlirStringRefCreate(list->data, length);
  *list = mlirStringRefCreate(list->data + taken, list->length - taken);
  return true;
}
