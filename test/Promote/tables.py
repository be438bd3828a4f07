"""The rules and the pass match every entry of the tables in Inputs, in any order.

The tables for jax, numpy and torch are the output of `promote_types` in JAX 0.10.2
(64-bit mode), NumPy 2.5.4 and PyTorch 2.10.0. The table for svod follows from its edges.
"""

# RUN: %preload %python %s

import csv
import itertools
import pathlib
import re
import subprocess

import exact
import numpy as np
import rules
from expressions import FLOATS, INTEGERS, edge_values, storage, values

KINDS = INTEGERS + FLOATS


def read(name):
    with open(pathlib.Path(__file__).parent / "Inputs" / f"{name}.csv") as file:
        return list(csv.DictReader(file))


def check_pass(lattice, table):
    """Pairs meet in an add, and triples in a construct. Each refusal must be an error."""
    for refused in False, True:
        cases = {kinds: kind for kinds, kind in table.items() if (kind == "-") == refused}
        lines = [f"%{kind} = dtype.constant 0 : !dtype.scalar<{kind}>" for kind in KINDS]
        for kinds in cases:
            lines.append(
                f"dtype.{'add' if len(kinds) == 2 else 'construct'} %{', %'.join(kinds)}"
                f" : (!dtype.scalar<{'>, !dtype.scalar<'.join(kinds)}>) -> !dtype.unknown"
            )
        command = ["dtype-opt", f"--dtype-promote=lattice={lattice}"]
        done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
        if refused:
            assert done.stderr.count(f"error: the {lattice} lattice has no common") == len(cases)
        else:
            assert re.findall(r"-> !dtype\.\w+<(?:3x)?(\w+)>", done.stdout) == [*cases.values()]


for lattice in "svod", "jax", "numpy", "torch":
    table = {(row["lhs"], b): row[b] for row in read(lattice) for b in list(row)[1:]}
    for row in read("triples"):
        if row["lattice"] == lattice:
            orders = itertools.permutations([row["a"], row["b"], row["c"]])
            table.update(dict.fromkeys(orders, row["result"]))
    assert [rules.join(lattice, *kinds) for kinds in table] == list(table.values()), lattice
    check_pass(lattice, table)

    # Every other triple is what folding pairs gives, where that gives anything.
    for a, b, c in itertools.product(KINDS, repeat=3):
        folded = table.get((table.get((a, b)), c), "-")
        if (a, b, c) not in table and folded != "-":
            assert rules.join(lattice, a, b, c) == folded, (lattice, a, b, c)
    for kind, alone in itertools.product(KINDS, ["void", "index"]):
        assert rules.join(lattice, kind, alone) == "-"
        assert rules.join(lattice, alone, alone) == alone


def holds(source, target):
    """Brute force, for sources of up to 16 bits. For wider ones, their hardest values."""
    data = edge_values(source)
    if source != "bool" and np.dtype(storage(source)).itemsize <= 2:
        data = np.arange(256 ** np.dtype(storage(source)).itemsize).astype(storage(source))
    x = values(data, source)
    y = exact.rounded(x, {"bool": "i1"}.get(target, target.replace("u", "ui")))
    return np.array_equal(x, y, equal_nan=True)


lossless = {pair: holds(*pair) for pair in itertools.product(KINDS, repeat=2)}
for (source, target), expected in lossless.items():
    assert rules.is_lossless(source, target) == expected, (source, target)

by_size = sorted(KINDS, key=lambda kind: np.dtype(storage(kind)).itemsize)
for kinds in itertools.product(KINDS, repeat=3):
    holders = [target for target in by_size if all(lossless[k, target] for k in kinds)]
    assert rules.join("lossless", *kinds) == (holders + ["-"])[0], kinds
