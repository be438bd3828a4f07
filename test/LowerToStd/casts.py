"""A cast between any two kinds gives the reference's value, run or folded."""

# RUN: %python %s

import itertools

import exact
from expressions import FLOATS, INTEGERS, Program, edge_values, exact_name

KINDS = [*INTEGERS, *FLOATS, "index"]
program, cases = Program(), []
for source in KINDS:
    data = edge_values(source)
    x = program.input(f"!dtype.vector<16x{source}>", data)
    for target, mode in itertools.product(KINDS, ["", "saturate"]):
        program.output(program.op(f"cast {mode} {{}}", x, result=f"!dtype.vector<16x{target}>"))
        cases.append((data, exact_name(source), exact_name(target), bool(mode)))

for results in program.run(), program.fold():
    for (data, source, target, saturate), result in zip(cases, results, strict=True):
        exact.check_cast(data, result.data, source, target, saturate=saturate)
