// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The enums of the ops. dialect/Rules/Ops.h numbers them alike.

#ifndef DTYPE_IR_DTYPEENUMS_TD
#define DTYPE_IR_DTYPEENUMS_TD

include "mlir/IR/EnumAttr.td"

class Dtype_Enum<string name, list<string> words>
    : I64EnumAttr<name, "one of " # !interleave(words, ", "),
                  !foreach(i, !range(words), I64EnumAttrCase<words[i], i>)> {
  let cppNamespace = "::mlir::dtype";
}

def Dtype_Predicate
    : Dtype_Enum<"Predicate", ["eq", "ne", "lt", "le", "gt", "ge"]>;
def Dtype_Combiner : Dtype_Enum<"Combiner", ["add", "mul", "min", "max"]>;

#endif // DTYPE_IR_DTYPEENUMS_TD
