"""Builds a function of dtype ops, and gets its results by running or by folding.

An array is kept as exact.py keeps it: a small float is its bit pattern.
"""

import collections
import json
import re
import subprocess

import exact
import numpy as np

INTEGERS = ["bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
FLOATS = ["f8E4M3FN", "f8E5M2", "f16", "bf16", "f32", "f64"]
UNKNOWN = "!dtype.unknown"

Value = collections.namedtuple("Value", "name type")
Result = collections.namedtuple("Result", "kind data")


def builtin(kind):
    return {"bool": "i1"}.get(kind, re.sub("^u", "ui", kind))


def exact_name(kind):
    return "i64" if kind == "index" else builtin(kind)


def storage(kind):
    return exact.storage(exact_name(kind))


def values(data, kind):
    return exact.values(data, exact_name(kind))


def tensor(shape, kind):
    return "tensor<" + "".join(f"{size}x" for size in shape) + builtin(kind) + ">"


def encode(numbers, kind):
    """Stores numbers that the kind holds exactly."""
    if kind not in exact.SMALL:
        return numbers.astype(storage(kind))
    # Their text tells the zeros apart, and makes one NaN equal to another.
    spelled = exact.decoded(kind).astype(np.float64).astype(str).tolist()
    patterns = [spelled.index(x) for x in numbers.astype(np.float64).astype(str).flat]
    return np.array(patterns, storage(kind)).reshape(numbers.shape)


def edge_values(kind):
    """Sixteen values, with the extremes and the special ones among them."""
    if kind == "bool":
        return np.arange(16) % 3 == 0
    if kind not in FLOATS:
        top = np.iinfo(storage(kind))
        numbers = [0, 1, -1, 2, -2, 3, 7, -7, 100, -128, 465, 65520, 2**32 + 2**24 + 1]
        wrapped = np.array(numbers).astype(storage(kind))
        return np.append(wrapped, np.array([top.min, top.max, top.max - 1], storage(kind)))
    numbers = [0, -0.0, 1, -1, 0.3, -2.5, 3, 127.9, 256, -129, 2.0**31, -(2.0**63), np.nan]
    numbers = exact.rounded(np.array(numbers, exact.REAL), kind, saturate=True)
    numbers = np.append(numbers, exact.rounded(np.array([np.inf, -np.inf], exact.REAL), kind))
    smallest = np.ones(1, f"uint{exact.width(kind)}").view(storage(kind))
    return np.append(encode(numbers, kind), smallest)


def literal(data):
    patterns = np.asarray(data).view(f"uint{8 * data.dtype.itemsize}")
    return re.sub(r"\d+", lambda number: hex(int(number[0])), str(patterns.tolist()))


def command(*words, text):
    done = subprocess.run(words, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:4000]
    return done.stdout


class Program:
    def __init__(self):
        self.inputs, self.lines, self.outputs = [], [], []

    def input(self, type, data):
        self.inputs.append((Value(f"%in{len(self.inputs)}", type), data))
        return self.inputs[-1][0]

    def op(self, text, *operands, result=UNKNOWN):
        """Adds an op. In `text`, each {} stands for an operand."""
        name, types = f"%{len(self.lines)}", ", ".join(x.type for x in operands)
        types = f"{types} to" if re.match("cast|bitcast", text) else f"({types}) ->"
        text = text.format(*(x.name for x in operands))
        self.lines.append(f"{name} = dtype.{text} : {types} {result}")
        return Value(name, result)

    def effect(self, text, *operands):
        """Adds an op without a result."""
        self.op(text, *operands, result="()")
        self.lines[-1] = self.lines[-1].partition(" = ")[2]

    def output(self, value):
        self.outputs.append(value)

    def texts(self, arguments, start=()):
        """Yields a function for each few outputs: LLVM is slow on one with hundreds."""
        body = "\n".join([*start, *self.lines])
        for first in range(0, len(self.outputs), 24):
            names, types = (", ".join(column) for column in zip(*self.outputs[first : first + 24]))
            yield f"func.func @f({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}}}"

    def call(self, text, *words):
        report = command("dtype-run", "-", "--json", "--hex", "--full", *words, text=text)
        results = []
        for output in json.loads(report)["outputs"]:
            kind = np.dtype(storage(output["kind"]))
            patterns = [int(word, 16) for word in np.ravel(output["value"])]
            data = np.array(patterns, f"uint{8 * kind.itemsize}").view(kind)
            results.append(Result(output["kind"], data.reshape(output["shape"])))
        return results

    def run(self, lattice="svod"):
        arguments = ", ".join(f"{x.name}: {x.type}" for x, _ in self.inputs)
        words = [
            literal(data) if data.size else "x".join(map(str, data.shape)) + "=0"
            for _, data in self.inputs
        ]
        words += ["--promote", f"lattice={lattice}"]
        return [result for text in self.texts(arguments) for result in self.call(text, *words)]

    def fold(self, lattice="svod"):
        """Makes the inputs constants, and asserts that every op then folds."""
        start = [f"{x.name} = dtype.constant {literal(d)} : {x.type}" for x, d in self.inputs]
        passes = [f"--dtype-promote=lattice={lattice}", "--canonicalize"]
        results = []
        for text in self.texts("", start):
            folded = command("dtype-opt", *passes, text=text)
            assert set(re.findall(r"= (\w+\.\w+)", folded)) == {"dtype.constant"}, folded
            results += self.call(folded)
        return results


def check(what, result, kind, expected):
    """Asserts the kind, the shape and the exact values of a result."""
    expected = np.asarray(expected)
    assert (result.kind, result.data.shape) == (kind, expected.shape), (what, result, kind)
    got = values(result.data, kind).ravel()
    exact.check(what, np.arange(len(got)), got, expected.astype(exact.REAL).ravel())
