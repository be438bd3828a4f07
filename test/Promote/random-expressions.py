"""Seeded expressions of mixed kinds give the same bits when folded and when run.
With lattice=numpy they have NumPy's types and values.

Another seed may be given as an argument.
"""

# RUN: %python %s

import csv
import pathlib
import random
import sys

import numpy as np
from expressions import FLOATS, INTEGERS, Program, check, edge_values, storage, tensor, values

np.seterr(all="ignore")
rng = random.Random(int(sys.argv[1]) if sys.argv[1:] else 0)
LANES = 4


def leaf(program, kind, on_tensors):
    """Returns a new input of a random shape."""
    shape = rng.choice([(), (LANES,), (LANES,), (2, 1)][: 3 + on_tensors])
    data = edge_values(kind)[rng.choices(range(16), k=int(np.prod(shape)))].reshape(shape)
    if not shape:
        type = f"!dtype.scalar<{kind}>"
    else:
        type = tensor(shape, kind) if on_tensors else f"!dtype.vector<{LANES}x{kind}>"
    return program.input(type, data)


def read_table(lattice):
    with open(pathlib.Path(__file__).parent / "Inputs" / f"{lattice}.csv") as file:
        return {(row["lhs"], b): row[b] for row in csv.DictReader(file) for b in list(row)[1:]}


def grow(program, table, depth, on_tensors):
    """Returns a random expression that the lattice accepts, and its kind."""
    kind = rng.choice(INTEGERS + FLOATS)
    if depth == 0:
        return leaf(program, kind, on_tensors), kind
    x, left = grow(program, table, depth - 1, on_tensors)
    y, right = grow(program, table, rng.randrange(depth), on_tensors)
    name = rng.choice("add sub mul div rem min max neg abs sqrt select declared".split())
    if name == "sqrt" and left in FLOATS or name in ("neg", "abs"):
        return program.op(f"{name} {{}}", x), left
    if name == "sqrt" or table[left, right] == "-":
        return x, left
    if name == "declared":
        # A declared result and a cast, where the shape is known.
        a, b = (leaf(program, k, False) for k in (left, right))
        wide = program.op("add {}, {}", a, b, result=f"!dtype.vector<{LANES}x{kind}>")
        mode = rng.choice(["", "saturate"])
        narrow = program.op(f"cast {mode} {{}}", wide, result=f"!dtype.vector<{LANES}x{left}>")
        return program.op(f"extract {{}}[{rng.randrange(LANES)}]", narrow), left
    if name == "select":
        condition = program.op(f"cmp {rng.choice(['lt', 'ge', 'ne'])}, {{}}, {{}}", x, y)
        return program.op("select {}, {}, {}", condition, x, y), table[left, right]
    return program.op(f"{name} {{}}, {{}}", x, y), table[left, right]


for lattice in "svod", "jax", "torch":
    program, kinds, table = Program(), [], read_table(lattice)
    for i in range(30):
        value, kind = grow(program, table, 3, on_tensors=i % 5 == 0)
        program.output(value)
        kinds.append(kind)
    for kind, ran, folded in zip(kinds, program.run(lattice), program.fold(lattice), strict=True):
        check(lattice, folded, kind, values(ran.data, ran.kind))


def kind_of(array):
    return "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * array.dtype.itemsize}"


def differs_from_numpy(name, x, y):
    """Where the documented rules are not NumPy's."""
    common = np.result_type(x.dtype, y.dtype).kind
    integers = "f" not in (x.dtype.kind, y.dtype.kind)
    return (
        (name == "div" and common != "f")
        or (name in ("sub", "rem") and common == "b")
        or (name == "neg" and x.dtype == bool)
        # NumPy 1 compares these two as floats.
        or (name == "cmp lt," and integers and common == "f")
        # NumPy does not order the zeros.
        or (name in ("min", "max") and common == "f" and np.any((x == 0) & (y == 0)))
    )


UNARY = {"neg": np.negative, "abs": np.abs, "sqrt": np.sqrt}
BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "rem": np.fmod,
    "min": np.minimum,
    "max": np.maximum,
    "cmp lt,": np.less,
}


def grow_beside_numpy(program, depth):
    if depth == 0:
        kind = rng.choice([*INTEGERS, "f16", "f32", "f64"])
        data = edge_values(kind)[rng.choices(range(16), k=LANES)].astype(storage(kind))
        value = program.input(f"!dtype.vector<{LANES}x{kind}>", data)
        return value, data.view(np.float16) if kind == "f16" else data
    (a, x), (b, y) = (grow_beside_numpy(program, d) for d in (depth - 1, rng.randrange(depth)))
    name = rng.choice([n for n in [*UNARY, *BINARY] if not differs_from_numpy(n, x, y)])
    if name in UNARY:
        return program.op(f"{name} {{}}", a), UNARY[name](x)
    return program.op(f"{name} {{}}, {{}}", a, b), BINARY[name](x, y)


program, arrays = Program(), []
for i in range(90):
    value, array = grow_beside_numpy(program, 1 + i % 3)
    program.output(value)
    arrays.append(array)
for results in program.run("numpy"), program.fold("numpy"):
    for i, (array, result) in enumerate(zip(arrays, results, strict=True)):
        check(f"expression {i}", result, kind_of(array), array)
