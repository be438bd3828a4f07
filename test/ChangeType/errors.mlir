// DEFINE: %{opt} = not dtype-opt %s -o /dev/null
// RUN: %{opt} --dtype-change-type 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: option 'from' is missing, as in "from=f64 to=f32"; the choices are: f64, f32
// RUN: %{opt} --dtype-change-type="form=f64 to=f32" 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: the options of dtype-change-type are: from, to, keep, boundary, constants, only, skip, report
// RUN: %{opt} --dtype-change-type="from=f64 to=float" 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: unknown element type 'float' for option 'to'; the choices are: f64
// RUN: %{opt} --dtype-change-type="from=index to=i32" 2>&1 | FileCheck %s --check-prefix=INDEX
// INDEX: error: cannot change to or from index: expected a float type, or an integer type of 1 to 128 bits
// RUN: %{opt} --dtype-change-type="from=f64 to=i32" 2>&1 | FileCheck %s --check-prefix=FAMILY
// FAMILY: error: cannot change f64 to i32: both must be floats, or both integers
// RUN: %{opt} --dtype-change-type="from=f64,i64 to=f32" 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: options 'from' and 'to' must list equally many types, not 2 and 1
// RUN: %{opt} --dtype-change-type="from=f64,f64 to=f32,f16" 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: f64 is given twice as a source type
// RUN: %{opt} --dtype-change-type="from=f64 to=f32 keep=range,sums" 2>&1 | FileCheck %s --check-prefix=KEEP
// KEEP: error: unknown value 'sums' for option 'keep'; the choices are: none, reductions, transcendentals, range
// RUN: %{opt} --dtype-change-type="from=f64 to=f32 keep=range,none" 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: option 'keep' cannot have 'none' beside other choices
// RUN: %{opt} --dtype-change-type="from=f64 to=f32 boundary=yes constants=wrap" 2>&1 | FileCheck %s --check-prefix=CHOICE
// CHOICE: 'boundary'; the choices are: change, keep
// CHOICE: 'constants'; the choices are: clamp, round, error
// RUN: %{opt} --dtype-change-type="from=f64 to=f32 only=f,g" 2>&1 | FileCheck %s --check-prefix=ONLY
// ONLY: error: option 'only' names 'g', but there is no such function
// RUN: %{opt} --dtype-change-type="from=f64 to=f32 report=%t.missing/report.json" 2>&1 | FileCheck %s --check-prefix=REPORT
// REPORT: error: cannot write the report: {{.*}}No such file or directory
// RUN: %{opt} --dtype-change-type="from=i64 to=i32" 2>&1 | FileCheck %s --check-prefix=BLOB

func.func @f(%x: f64) {
  // BLOB: errors.mlir:[[@LINE+1]]:{{.*}} error: 'arith.constant' op attribute 'value' cannot be re-encoded: the size of its blob does not match its type
  %t = arith.constant dense_resource<short> : tensor<2xi64>
  return
}
{-# dialect_resources: { builtin: { short: "0x080000000700000000000000" } } #-}
