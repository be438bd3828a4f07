# RUN: %python %s
"""Each op on small floats gives the exact result, rounded once."""

import platform
from fractions import Fraction

import exact
import native
import numpy as np

np.seterr(all="ignore")
random = np.random.default_rng(0)


def maximum(x, y):
    return np.where((x == y) & np.signbit(x), y, np.where(x == y, x, np.maximum(x, y)))


# A long double has over twice the digits, so its own rounding does no harm.
OPS = {
    "arith.addf": (2, np.add),
    "arith.subf": (2, np.subtract),
    "arith.mulf": (2, np.multiply),
    "arith.divf": (2, np.divide),
    "arith.remf": (2, np.fmod),
    "arith.negf": (1, np.negative),
    "math.absf": (1, np.abs),
    "math.sqrt": (1, np.sqrt),
    "arith.maximumf": (2, maximum),
    "math.floor": (1, np.floor),
}


def operands(kind, count):
    """Every pair of 8-bit patterns; every 16-bit one with random partners."""
    every = np.arange(2**16)
    columns = [every, every >> 8, random.permutation(every)]
    if exact.width(kind) == 16:
        # Half of the partners are near, so that sums cancel and tie.
        columns[1] = every ^ random.integers(np.where(every % 2, 2**16, 2**11))
    return [c.astype(exact.storage(kind)) for c in columns[:count]]


def fused(x, y, z):
    """x * y + z, rounded to odd in 60 bits by exact arithmetic."""
    plain = x * y + z
    if not np.isfinite(plain) or plain == 0:
        return plain
    x, y, z = (Fraction(float(v)) for v in (x, y, z))
    scale = 60 - int(np.frexp(plain)[1])
    whole, rest = divmod((x * y + z) * Fraction(2) ** scale, 1)
    return np.ldexp(exact.REAL(np.int64(whole | bool(rest))), -scale)


def check(kind, **options):
    def loop(name, count, body, output=kind):
        return native.loop(name, [kind] * count, output, body)

    def chain(flags):
        return (
            f"%t = arith.mulf %x0, %x1 {flags} : {kind}\n"
            f"%y = arith.addf %t, %x2 {flags} : {kind}"
        )

    source = loop("chain", 3, chain(""))
    source += loop("contracted", 3, chain("fastmath<contract>"))
    source += loop("fused", 3, f"%y = math.fma %x0, %x1, %x2 : {kind}")
    source += loop("less", 2, f"%y = arith.cmpf olt, %x0, %x1 : {kind}", "i1")
    source += loop("normal", 1, f"%y = math.isnormal %x0 : {kind}", "i1")
    for op, (count, _) in OPS.items():
        arguments = ", ".join(f"%x{i}" for i in range(count))
        source += loop(op, count, f"%y = {op} {arguments} : {kind}")
    library = native.load(source, **options)

    def compare(name, inputs, reference, output=kind):
        got = native.apply(library, name, inputs, exact.storage(output))
        x = [exact.values(column, kind) for column in inputs]
        expected = exact.rounded(reference(*x), output)
        exact.check(f"{name} {kind}", np.transpose(x), exact.values(got, output), expected)

    for op, (count, reference) in OPS.items():
        compare(op, operands(kind, count), reference)
    compare("less", operands(kind, 2), np.less, "i1")
    smallest = exact.ladder(kind)[2 ** exact.SMALL[kind][1]]
    compare("normal", operands(kind, 1), lambda x: np.isfinite(x) & (abs(x) >= smallest), "i1")
    compare("chain", operands(kind, 3), lambda x, y, z: exact.rounded(x * y, kind) + z)
    compare("fused", [c[::17] for c in operands(kind, 3)], np.vectorize(fused))

    # Around 1 the product is exact in f32, so fusing it or not is all the same.
    one = np.searchsorted(exact.ladder(kind), 1)
    near = (one + random.integers(-7, 8, (3, 4096))).astype(exact.storage(kind))
    compare("contracted", near, lambda x, y, z: x * y + z)


for kind in ("f16", "bf16", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ"):
    check(kind)

# For x86 and Arm, a NaN that comes from bf16 alone is rounded without a test.
if platform.machine() in ("x86_64", "aarch64"):
    check("bf16", features="+f16c")
    body = """%wide = arith.extf %x0 : bf16 to f32
              %product = arith.mulf %wide, %x1 : f32
              %y = arith.truncf %product : f32 to bf16"""
    library = native.load(native.loop("mixed", ["bf16", "f32"], "bf16", body), features="+f16c")
    inputs = [np.full(67, 0x3F80, np.uint16), np.full(67, 0x7FFFFFFF, np.uint32)]
    assert np.isnan(exact.values(native.apply(library, "mixed", inputs, np.uint16), "bf16")).all()
