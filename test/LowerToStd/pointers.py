"""Every kind goes through each form of pointer unchanged."""

# RUN: %python %s

import numpy as np
from expressions import FLOATS, INTEGERS, Program, check, edge_values, values

program, expected = Program(), []
order = program.input("vector<4xui8>", np.array([3, 0, 2, 1], np.uint8))
for kind in [*INTEGERS, *FLOATS, "index"]:
    data = edge_values(kind)[-4:]
    x, numbers = program.input(f"!dtype.vector<4x{kind}>", data), values(data, kind)

    vectors = program.op("alloc", result=f"!dtype.ptr<4x{kind}, global, 1>")
    program.effect("store {}, {}", x, vectors)
    program.output(program.op("load {}", vectors))

    lanes = program.op("alloc", result=f"!dtype.ptr<{kind}, local, 4, 4>")
    program.effect("store {}, {}", x, lanes)
    program.output(program.op("load {}[{}]", lanes, order))

    scalars = program.op("cast {}", lanes, result=f"!dtype.ptr<{kind}, local>")
    program.output(program.op("load {}", scalars))
    expected += [(kind, numbers), (kind, numbers[[3, 0, 2, 1]]), (kind, numbers[0])]

for (kind, numbers), result in zip(expected, program.run(), strict=True):
    check(kind, result, kind, numbers)
