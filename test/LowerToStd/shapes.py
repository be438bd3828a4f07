"""Broadcasts, reductions, products and parts agree with NumPy, on every form."""

# RUN: %python %s

import itertools
import random

import numpy as np
from expressions import Program, builtin, check, encode, tensor

rng, numbers = random.Random(0), np.random.default_rng(0)
program, expected = Program(), []


def array(shape, kind, spelling=None):
    """Returns an input of small whole numbers, and its values."""
    data = numbers.integers(0 if kind[0] in "ub" else -9, 2 if kind == "bool" else 10, shape)
    sizes = "".join(f"{size}x" for size in shape)
    type = {
        None: tensor([rng.choice([size, "?"]) for size in shape], kind),
        "static": tensor(shape, kind),
        "builtin": f"vector<{sizes}{builtin(kind)}>",
        "dtype": f"!dtype.{['scalar', 'vector', 'matrix'][min(len(shape), 2)]}<{sizes}{kind}>",
    }[spelling]
    return program.input(type, encode(data, kind)), data


def expect(kind, numbers, text, *operands, **result):
    program.output(program.op(text, *operands, **result))
    expected.append((program.lines[-1], kind, numbers))


def stretchable(shape):
    return [rng.choice([size, size, 1]) for size in shape[rng.randrange(len(shape) + 1) :]]


for _ in range(10):
    shape = [rng.choice([0, 2, 2, 3, 5]) for _ in range(3)]
    (c, z), (a, x), (b, y) = (array(stretchable(shape), k) for k in ("bool", "u8", "f16"))
    expect("f16", x - y, "sub {}, {}", a, b)
    expect("f16", np.where(z, x, y), "select {}, {}, {}", c, a, b)
(a, x), (s, y) = array([2, 3], "i8"), array([], "f32", "dtype")
expect("f32", y - x, "sub {}, {}", s, a)
expect("i8", x * x, "mul {}, {}", a, a)
expect("f64", x, "cast {}", a, result="tensor<?x3xf64>")
expect("f32", np.full([2, 2], y), "cast {}", s, result="tensor<2x2xf32>")
expect("u8", x.astype(np.uint8), "bitcast {}", a, result=a.type.replace("i8", "ui8"))

COMBINERS = {"add": np.sum, "mul": np.prod, "min": np.min, "max": np.max}
for spelling, kind, wide in [
    (None, "i8", "i32"),
    (None, "f16", "f32"),
    (None, "bool", "i32"),
    ("builtin", "u8", "u32"),
    ("builtin", "bool", "i32"),
    ("dtype", "f16", "f32"),
]:
    a, x = array([2, 3], kind, spelling)
    for (name, combine), axis in itertools.product(COMBINERS.items(), [None, 0, 1]):
        answer = combine(x.astype(float) if kind == "f16" else x, axis)
        text = f"reduce {name}, {{}}" + ("" if axis is None else f" axes [{axis}]")
        expect(kind if name in ("min", "max") else wide, answer, text, a)
a, x = array([0], "f32")
for name, identity in ("add", 0), ("mul", 1), ("min", np.inf), ("max", -np.inf):
    expect("f32", identity, f"reduce {name}, {{}}", a)
expect("f32", y, "reduce add, {}", s)

PLAIN = [([3], [3]), ([2, 3], [3]), ([3], [3, 4]), ([2, 3], [3, 4]), ([2, 1], [1, 1])]
BATCHED = [([5, 2, 3], [3]), ([3], [5, 3, 4]), ([1, 2, 3], [5, 3, 4]), ([2, 1, 2, 3], [5, 3, 1])]
for left, right in PLAIN + BATCHED * 2 + [([2, 0], [0, 2])]:
    (a, x), (b, y) = array(left, "i8"), array(right, "u8")
    expect("i32", x @ y, "matmul {}, {}", a, b)
for left, right in PLAIN + [([10, 7], [7, 10])]:
    (a, x), (b, y) = array(left, "i8", "builtin"), array(right, "f16", "builtin")
    expect("f32", x @ y, "matmul {}, {}", a, b)
    # A matrix is stored column by column.
    (a, x), (b, y) = array(left[::-1], "f16", "dtype"), array(right[::-1], "f32", "dtype")
    expect("f32", (x.T @ y.T).T, "matmul {}, {}", a, b)


def parts():
    """The ops that also fold."""
    for spelling in "static", "builtin", "dtype":
        a, x = array([3, 2], "f32", spelling)
        expect("f32", x[2], "extract {}[2]", a)
        expect("f64", x[1, 0], "extract {}[1, 0]", a, result="f64")
    (s, x), (v, y) = array([], "u8", "dtype"), array([2], "f32", "dtype")
    expect("f32", [x, *y, x], "construct {}, {}, {}", s, v, s)
    expect("f32", [y, y, y], "construct {}, {}, {}", v, v, v)
    matrix = "!dtype.matrix<2x3xf16>"
    expect("f16", [[x, *y], [*y, x]], "construct {}, {}, {}, {}", s, v, v, s, result=matrix)
    expect("f16", np.full([2, 3], x), "construct {}", s, result=matrix)
    expect("i16", [[x], [x]], "construct {}, {}", s, s, result="tensor<2x1xi16>")
    m, z = array([2, 3], "f16", "dtype")
    expect("bool", z < x, "cmp lt, {}, {}", m, s)
    y = y.astype(np.float32)
    expect("u8", y.view(np.uint8), "bitcast {}", v, result="!dtype.vector<8xu8>")
    expect("index", y.view(np.int64)[0], "bitcast {}", v, result="index")
    i, z = array([], "index", "dtype")
    expect("i16", z[None].view(np.int16), "bitcast {}", i, result="vector<4xi16>")


a, x = array([4, 3, 2], "i16")
expect("i16", x[3], "extract {}[3]", a)
expect("i16", x[3, 2, 1], "extract {}[3, 2, 1]", a)
parts()
for case, result in zip(expected, program.run(), strict=True):
    check(case[0], result, *case[1:])

program, expected = Program(), []
parts()
for case, result in zip(expected, program.fold(), strict=True):
    check(case[0], result, *case[1:])
