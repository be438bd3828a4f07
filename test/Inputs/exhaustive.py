"""Casts all 2^32 f32 values to each small float: `tools/dev exhaustive`.

Rounding is monotonic, so the patterns that give one result form a run. The
reference supplies the runs, and each output is compared with its run's value.
"""

import exact
import native
import numpy as np

CHUNK = 2**20
SIGN = 2**31
SATURATING = ["f16", "bf16", "f8E4M3FN", "f8E5M2"]


def real(patterns):
    return exact.values(patterns.astype(np.uint32).view(np.float32), "f32")


def sweep(library, name, kind, saturate):
    # A result can change only at a tie, at infinity, or just above either.
    marks = np.append(exact.ties(kind), [0, np.inf]).astype(np.float32).view(np.uint32)
    marks = np.concatenate([marks, marks + 1]).astype(np.int64)
    starts = np.unique(np.concatenate([marks, marks + SIGN, np.arange(0, 2**32, CHUNK)]))
    expected = exact.rounded(real(starts), kind, saturate=saturate)

    for first in range(0, 2**32, CHUNK):
        inputs = np.arange(first, first + CHUNK, dtype=np.uint32)
        got = native.apply(library, name, [inputs], exact.storage(kind))
        # Where neither the output nor the run changes, nothing new can be wrong.
        runs = starts[slice(*np.searchsorted(starts, [first, first + CHUNK]))] - first
        places = np.union1d(np.flatnonzero(got[1:] != got[:-1]) + 1, runs)
        want = expected[np.searchsorted(starts, first + places, "right") - 1]
        exact.check(name, inputs[places], exact.values(got[places], kind), want)
    print(f"{name}: all 2^32 values are right", flush=True)


def check(name, kind, cast, saturate=False, **options):
    source = native.loop(name, ["f32"], kind, f"%y = {cast} %x0 : f32 to {kind}")
    sweep(native.load(source, **options), name, kind, saturate)


for small in exact.SMALL:
    check(small, small, "arith.truncf")
check("f16_inline", "f16", "arith.truncf", features="-f16c")
for small in SATURATING:
    check(f"{small}_saturate", small, "dtype.cast saturate", saturate=True)

# A sum of two bf16 has a shortcut of its own. Rounding it to f32 first is harmless,
# so it must equal that f32 put through the cast that was checked above.
WIDE = "%a = arith.extf %x0 : bf16 to f32  %b = arith.extf %x1 : bf16 to f32"
library = native.load(
    native.loop("direct", ["bf16"] * 2, "bf16", "%y = arith.addf %x0, %x1 : bf16")
    + native.loop(
        "by_cast",
        ["bf16"] * 2,
        "bf16",
        WIDE + " %s = arith.addf %a, %b : f32  %y = arith.truncf %s : f32 to bf16",
    )
)
every = np.arange(2**16, dtype=np.uint16)
for pattern in every:
    pair = [every, np.full_like(every, pattern)]
    got, want = (native.apply(library, name, pair, np.uint16) for name in ("direct", "by_cast"))
    differ = got != want
    assert np.isnan(exact.values(np.append(got[differ], want[differ]), "bf16")).all(), pattern
print("bf16: all 2^32 sums are right")
