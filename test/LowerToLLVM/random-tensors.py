# RUN: env MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 %python %s 0 40
"""Random programs on tensors keep their value semantics: fusion and the reuse of
buffers change no result and no argument. The arguments are a seed and a count."""

import ctypes
import itertools
import random
import sys

import native
import numpy as np

T, ROWS = "tensor<4x4xi32>", "tensor<2x4xi32>"
names = (f"%v{i}" for i in itertools.count())


def put(array, place, part):
    array = array.copy()
    array[place] = part
    return array


def simple(r):
    """The text of an op from %a, %b and %c to %r, and its meaning."""
    i, j = r.randrange(3), r.randrange(3)
    both = f"ins(%a, %b : {T}, {T}) outs(%c : {T}) -> {T}"
    rows = f"%r_in = tensor.extract_slice %a[{i}, 0] [2, 4] [1, 1] : {T} to {ROWS}\n"
    back = f"into %b[{j}, 0] [2, 4] [1, 1] : {ROWS} into {T}"
    return r.choice([
        (f"%r = arith.addi %a, %b : {T}", lambda a, b, c: a + b),
        (f"%r = linalg.sub {both}", lambda a, b, c: a - b),
        (f"%r = linalg.matmul {both}", lambda a, b, c: a @ b + c),
        (f"%r = linalg.fill ins(%seven : i32) outs(%a : {T}) -> {T}", lambda a, b, c: a * 0 + 7),
        (f"%r = linalg.transpose ins(%a : {T}) outs(%b : {T}) permutation = [1, 0]",
         lambda a, b, c: a.T),
        (f"%r = tensor.insert %seven into %a[%c1, %c0] : {T}", lambda a, b, c: put(a, (1, 0), 7)),
        (f"{rows} %r = tensor.insert_slice %r_in {back}",
         lambda a, b, c: put(b, slice(j, j + 2), a[i : i + 2])),
        (f"{rows} %r_out = arith.addi %r_in, %r_in : {ROWS} %r = tensor.insert_slice %r_out {back}",
         lambda a, b, c: put(b, slice(j, j + 2), 2 * a[i : i + 2])),
        (f"%r = func.call @same(%a) : ({T}) -> {T}", lambda a, b, c: a),
    ])


def block(r, visible, depth, terminator):
    """The text of a block that gives two tensors, and a function that runs it."""
    visible, text, steps = list(visible), "", []
    for _ in range(r.randint(0, 5)):
        name, operands = next(names), r.choices(visible, k=3)
        if depth and r.random() < 0.3:
            op, step = (loop if r.random() < 0.6 else branch)(r, visible, depth - 1, name)
            visible += [f"{name}#0", f"{name}#1"]
        else:
            op, meaning = simple(r)
            for hole, operand in zip(("%a", "%b", "%c "), (*operands[:2], operands[2] + " ")):
                op = op.replace(hole, operand)
            op = op.replace("%r", name)

            def step(env, name=name, meaning=meaning, operands=operands):
                env[name] = meaning(*(env[operand] for operand in operands))

            visible.append(name)
        text += op + "\n"
        steps.append(step)
    results = [r.choice(visible[-2:]), r.choice(visible)]

    def run(env):
        for step in steps:
            step(env)
        return [env[result] for result in results]

    return f"{{\n{text}{terminator} {', '.join(results)} : {T}, {T}\n}}", run


def loop(r, visible, depth, name):
    start, carried = r.choices(visible, k=2), [next(names), next(names)]
    body, run = block(r, visible + carried, depth, "scf.yield")

    def step(env):
        values = [env[value] for value in start]
        for _ in range(env["n"]):
            values = run({**env, **dict(zip(carried, values))})
        env[f"{name}#0"], env[f"{name}#1"] = values

    pairs = ", ".join(map(" = ".join, zip(carried, start)))
    head = f"scf.for {next(names)} = %c0 to %n step %c1 iter_args({pairs})"
    return f"{name}:2 = {head} -> ({T}, {T}) {body}", step


def branch(r, visible, depth, name):
    (yes, run_yes), (no, run_no) = (block(r, visible, depth, "scf.yield") for _ in range(2))

    def step(env):
        env[f"{name}#0"], env[f"{name}#1"] = (run_yes if env["n"] > 2 else run_no)(env)

    return f"{name}:2 = scf.if %long -> ({T}, {T}) {yes} else {no}", step


PROLOGUE = """{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%seven = arith.constant 7 : i32
%long = arith.cmpi sgt, %n, %c2 : index"""

first, count = map(int, sys.argv[1:])
source, runs = f"func.func private @same(%a: {T}) -> {T} {{ return %a : {T} }}\n", {}
for seed in range(first, first + count):
    body, runs[seed] = block(random.Random(seed), ["%x", "%y"], 2, "return")
    source += f"func.func @f{seed}(%x: {T}, %y: {T}, %n: index) -> ({T}, {T})"
    source += f" attributes {{llvm.emit_c_interface}} {PROLOGUE}{body[1:]}\n"
library = native.load(source, flags=["-O0"])

for (seed, run), n in itertools.product(runs.items(), (0, 2, 3)):
    inputs = np.random.default_rng(seed).integers(-9, 9, (2, 4, 4), np.int32)
    before = inputs.copy()
    descriptors = np.array([[x.ctypes.data] * 2 + [0, 4, 4, 4, 1] for x in inputs])
    results = np.zeros_like(descriptors)
    pointers = [ctypes.c_void_p(d.ctypes.data) for d in (results, *descriptors)]
    library[f"_mlir_ciface_f{seed}"](*pointers, ctypes.c_int64(n))
    assert (inputs == before).all(), seed
    assert len({*results[:, 0], *descriptors[:, 0]}) == 4, seed
    for result, expected in zip(results, run({"%x": before[0], "%y": before[1], "n": n})):
        got = np.frombuffer(ctypes.string_at(int(result[1]), 64), np.int32).reshape(4, 4)
        assert (got == expected).all(), (seed, n)
        ctypes.CDLL(None).free(ctypes.c_void_p(int(result[0])))
