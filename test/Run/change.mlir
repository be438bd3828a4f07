// --change reports errors, times and bytes, and tolerances set the exit status.

// DEFINE: %{run} = dtype-run %s --repeat 2 --change "from=f32 to=f16 keep=none"

// 2049 rounds to 2048, an error of 1/2049, and 0.1 to 0.0999755859375.
// RUN: %{run} -e scale '[2049, 0.1, 0, -4096]' 1 2>&1 | FileCheck %s --check-prefix=TABLE --implicit-check-not=warning
// TABLE:      output    max abs error  max rel error  abs / largest  new NaN  new inf
// TABLE-NEXT: arg0                  1       0.000488       0.000244        0        0
// TABLE:      original {{[0-9.]+ [num]?s}} 20 B
// TABLE-NEXT: changed  {{[0-9.]+ [num]?s}} 10 B {{[0-9.]+}}x as fast
func.func @scale(%m: memref<4xf32>, %factor: f32) {
  affine.for %i = 0 to 4 {
    %x = affine.load %m[%i] : memref<4xf32>
    %y = arith.mulf %x, %factor : f32
    affine.store %y, %m[%i] : memref<4xf32>
  }
  return
}

// RUN: %{run} -e scale '[2049, 0.1, 0, -4096]' 1 --rtol 5e-4
// RUN: %{run} -e scale '[2049, 0.1, 0, -4096]' 1 --atol 1
// RUN: %{run} -e scale '[nan, inf, -inf, 0]' 1 --atol 0
// RUN: not %{run} -e scale '[0.1, 2049, 0, -4096]' 1 --rtol 3e-4 --atol 0.1 2>&1 | FileCheck %s --check-prefix=MISS
// MISS: error: arg0: 1 of 4 elements miss the tolerance; at worst, 2049 became 2048 at [1]

// No tolerance excuses a new infinity or NaN. The factor overflows, and 0 * inf is NaN.
// RUN: not %{run} -e scale '[0, 1, -1, inf]' 1e5 --atol inf --json > %t.json
// RUN: %python -m json.tool --compact %t.json | FileCheck %s --check-prefix=JSON
// JSON:      {"entry":"scale","change":"from=f32 to=f16 keep=none","rtol":0,"atol":"inf","passed":false,
// JSON-SAME: "outputs":[{"name":"arg0","kind":"f32","shape":[4],"changed_kind":"f16",
// JSON-SAME: "new_nans":1,"new_infinities":2,"became_finite":0,"outside_tolerance":3,
// JSON-SAME: "worst":{"index":[0],"original":0,"changed":"nan"}}],
// JSON-SAME: "original":{"seconds":{{[0-9.e-]+}},"bytes":20},"changed":{"seconds":{{[0-9.e-]+}},"bytes":10}}

// Widening can remove an overflow, which is a difference too.
// RUN: dtype-run %s --repeat 1 --change "from=f32 to=f64" -e scale 1e30 1e30 | FileCheck %s --check-prefix=FINITE
// FINITE: arg0 {{.*}} (4 NaN or inf became finite)

// The changed program's outputs are saved, from its first call.
// RUN: %{run} -e scale 2049 2 -o %t.npy | FileCheck %s --check-prefix=SAVED
// RUN: %python -c "import numpy; print(repr(numpy.load(r'%t.npy')))" | FileCheck %s --check-prefix=FILE
// SAVED: arg0 of the changed program saved to
// FILE: array([4096., 4096., 4096., 4096.], dtype=float16)

// Integers are compared exactly, and a trap names its version.
// RUN: dtype-run %s --repeat 1 --change "from=i64 to=i32" -e divide 9007199254740993 1 --json | FileCheck %s --check-prefix=EXACT
// EXACT: "worst": {"index": [], "original": 9007199254740993, "changed": 1}
// RUN: not dtype-run %s --change "from=i64 to=i32" -e divide 1 4294967296 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: error: the changed program was stopped by an integer division by zero
func.func @divide(%a: i64, %b: i64) -> i64 {
  %r = arith.divsi %a, %b : i64
  return %r : i64
}

// Long outputs are compared in blocks.
// RUN: %{run} -e last 2200000=1 2049 --repeat 1 --json | FileCheck %s --check-prefix=LONG
// LONG: "worst": {"index": [2199999], "original": 2049, "changed": 2048}
func.func @last(%m: memref<?xf32>, %x: f32) {
  affine.store %x, %m[2199999] : memref<?xf32>
  return
}

// RUN: not %{run} -e sized 2049 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: error: result0 is 2049xi8 in the original program, but 2048xi8 in the changed one
func.func @sized(%x: f32) -> memref<?xi8> {
  %i = arith.fptosi %x : f32 to i32
  %n = arith.index_cast %i : i32 to index
  %m = memref.alloc(%n) : memref<?xi8>
  return %m : memref<?xi8>
}

// A guard that compares nothing must not pass.
// RUN: not %{run} -e silent --rtol 1 2>&1 | FileCheck %s --check-prefix=SILENT
// SILENT: error: @silent has no result or written buffer to hold to a tolerance
func.func @silent() {
  return
}

// A name stays text in JSON, whatever its bytes.
// RUN: echo 'func.func @"a\22\\\0A\C3\A9\FF"() { return }' | dtype-run - --json \
// RUN:   | %python -m json.tool | FileCheck %s --check-prefix=NAME
// NAME: "entry": "a\"\\\n\u00e9\ufffd"

// RUN: dtype-run %s -e silent --repeat 1 --change "from=bf16 to=f16" 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: warning: 'from=bf16 to=f16' changes nothing in the program
// IDLE: no result or written buffer to compare

// RUN: not dtype-run %s -e silent --change "form=f32" 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: error: --change: {{.*}}form{{.*}}the options of dtype-change-type are: from, to
