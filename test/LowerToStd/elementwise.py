"""Every elementwise op on every kind gives the reference's value, run or folded."""

# RUN: %python %s

import itertools
import operator

import exact
import numpy as np
from expressions import FLOATS, INTEGERS, Program
from expressions import check, edge_values, encode, storage, tensor, values

np.seterr(all="ignore")
PREDICATES = {name: getattr(operator, name) for name in ["eq", "ne", "lt", "le", "gt", "ge"]}


def quotient(x, y):
    return 0 if y == 0 else abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


ON_INTEGERS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": quotient,
    "rem": lambda x, y: x - y * quotient(x, y) if y else 0,
    "min": min,
    "max": max,
    "neg": lambda x, _: -x,
    "abs": lambda x, _: abs(x),
}


def minimum(x, y):
    return np.where(x == y, np.where(np.signbit(x), x, y), np.minimum(x, y))


ON_FLOATS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "rem": np.fmod,
    "min": minimum,
    "max": lambda x, y: -minimum(-x, -y),
    "neg": lambda x, _: -x,
    "abs": lambda x, _: abs(x),
    "sqrt": lambda x, _: np.sqrt(x),
}


def reference(name, kind, x, y):
    if kind in FLOATS:
        x, y = (values(data, kind).astype(np.float64) for data in (x, y))
        return exact.rounded(ON_FLOATS[name](x, y).astype(exact.REAL), kind)
    numbers = [ON_INTEGERS[name](int(a), int(b)) for a, b in zip(x.flat, y.flat)]
    return np.array([n % 2**64 for n in numbers], np.uint64).astype(storage(kind)).reshape(x.shape)


# A column meets a row, so that every value meets every other.
program, expected, sides = Program(), [], {}
for kind in [*INTEGERS, *FLOATS, "index"]:
    row = edge_values(kind)
    a = program.input(tensor([16, 1], kind), row[:, None])
    b = program.input(tensor([16], kind), row)
    sides[kind] = a, b, values(row, kind)
    x, y = np.broadcast_arrays(row[:, None], row)
    for name in ON_FLOATS if kind in FLOATS else ON_INTEGERS:
        answers = reference(name, kind, x, y)
        if name in ("neg", "abs", "sqrt"):
            program.output(program.op(f"{name} {{}}", a))
            answers = answers[:, :1]
        else:
            program.output(program.op(f"{name} {{}}, {{}}", a, b))
        expected.append((f"{name} {kind}", kind, answers))

MIXED = [("i64", "u64"), ("u64", "i8"), ("u32", "i32"), ("index", "u64"), ("bool", "i8")]
SAME = [(kind, kind) for kind in ["bool", "i16", "u8", "f8E4M3FN", "bf16", "f64"]]
for (left, right), name in itertools.product(MIXED + SAME, PREDICATES):
    (a, _, x), (_, b, y) = sides[left], sides[right]
    program.output(program.op(f"cmp {name}, {{}}, {{}}", a, b))
    expected.append((f"{left} {name} {right}", "bool", PREDICATES[name](x[:, None], y)))

for results in program.run(), program.fold():
    for (what, kind, numbers), result in zip(expected, results, strict=True):
        check(what, result, kind, numbers)

# A transcendental is within two steps of the truth.
program, expected = Program(), []
for kind, digits in zip(FLOATS, [3, 2, 10, 7, 23, 52]):
    wide, epsilon = np.array([[0.25, 1], [2.5, 3]], exact.REAL), 2**-digits
    x = program.input(f"!dtype.matrix<2x2x{kind}>", encode(wide, kind))
    for name in "exp", "log", "sin", "cos", "tanh":
        program.output(program.op(f"{name} {{}}", x))
        expected.append((getattr(np, name)(wide), epsilon))
    program.output(program.op("pow {}, {}", x, x))
    expected.append((wide**wide, epsilon))
for (numbers, epsilon), result in zip(expected, program.run(), strict=True):
    np.testing.assert_allclose(values(result.data, result.kind), numbers, rtol=2 * epsilon)
