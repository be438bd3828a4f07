# RUN: %python %s
"""`dtype.cast` is exact between all kinds: run, folded, and as a changed constant."""

import itertools
import re

import exact
import native
import numpy as np

SMALL = ["f16", "bf16", "f8E4M3FN", "f8E5M2"]
FLOATS = [*SMALL, "f32", "f64"]
KINDS = [*SMALL, *exact.NATIVE]


def cast(source, target, saturate):
    return f"%y = dtype.cast {'saturate' * saturate} %x0 : {source} to {target}"


def load(casts, **options):
    loops = [native.loop(f"{s}_{t}_{sat}", [s], t, cast(s, t, sat)) for s, t, sat in casts]
    return native.load("".join(loops), **options)


def check(library, inputs, source, target, saturate):
    got = native.apply(library, f"{source}_{target}_{saturate}", [inputs], exact.storage(target))
    exact.check_cast(inputs, got, source, target, saturate=saturate)


casts = list(itertools.product(KINDS, KINDS, (False, True)))
library = load(casts, flags=["-O0"])
for source, target, saturate in casts:
    check(library, exact.hard_inputs(source, target), source, target, saturate)

# Vectorised, at lengths around the width of the vectors.
casts = [("f32", small, saturate) for small in SMALL for saturate in (False, True)]
casts += [(small, "f32", False) for small in SMALL]
library = load(casts, passes=["--dtype-expand-floats"], flags=["-O3", "-march=native"])
for source, target, saturate in casts:
    inputs = np.random.default_rng(0).permutation(exact.hard_inputs(source, target))
    for length in [0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, len(inputs)]:
        check(library, inputs[:length], source, target, saturate)


def check_constants(casts, body, *passes):
    """Checks the constants that `passes` make of each function's %x0."""
    text, inputs = "", []
    for i, (source, target, saturate) in enumerate(casts):
        data = exact.hard_inputs(source, target)
        inputs.append(data if len(data) < 2**12 else data[::7])
        given, wanted = (f"tensor<{len(inputs[i])}x{kind}>" for kind in (source, target))
        constant = f'%x0 = arith.constant dense<"0x{inputs[i].tobytes().hex()}"> : {given}'
        text += f"func.func @f{i}() -> " + body(constant, given, wanted, saturate)
    flags = ["--mlir-print-op-generic", "--mlir-print-elementsattrs-with-hex-if-larger=0"]
    found = re.findall(r'dense<"0x(\w+)">', native.run("dtype-opt", *passes, *flags, text=text))
    assert len(found) == len(casts)
    for (source, target, saturate), data, result in zip(casts, inputs, found):
        got = np.frombuffer(bytes.fromhex(result), exact.storage(target))
        exact.check_cast(data, got, source, target, saturate=saturate)


def folded(constant, given, wanted, saturate):
    return f"{wanted} {{ {constant} {cast(given, wanted, saturate)} return %y : {wanted} }}"


def returned(constant, given, *_):
    return f"{given} {{ {constant} return %x0 : {given} }}"


casts = list(itertools.product([*FLOATS, "i64"], SMALL, (False, True)))
check_constants(casts, folded, "--canonicalize")
for source, target in itertools.product(("f64", "f32", "bf16"), SMALL):
    if source != target:
        change = f"--dtype-change-type=from={source} to={target} keep=none constants=round"
        check_constants([(source, target, False)], returned, change)
