# RUN: %python %s
"""The casts of arith are exact for every small float, in every rounding mode."""

import exact
import native
import numpy as np

EVEN = "to_nearest_even"
MODES = ["downward", "upward", "toward_zero", "to_nearest_away"]


def function(source, target, mode):
    signless = source.replace("ui", "i")
    if not exact.is_float(source):
        op = "uitofp %x0" if source.startswith("u") else "sitofp %x0"
    elif exact.width(source) < exact.width(target):
        op = "extf %x0"
    else:
        op = "truncf %x0 " + (mode if mode != EVEN else "")
    body = f"%y = arith.{op} : {signless} to {target}"
    return native.loop(f"{source}_{target}_{mode}", [signless], target, body)


def check(casts, **options):
    library = native.load("".join(function(*cast) for cast in casts), **options)
    for source, target, mode in casts:
        name = f"{source}_{target}_{mode}"
        inputs = exact.hard_inputs(source, target)
        got = native.apply(library, name, [inputs], exact.storage(target))
        exact.check_cast(inputs, got, source, target, mode)


casts = [(small, "f32", EVEN) for small in exact.SMALL]
casts += [(wide, small, EVEN) for wide in ("f32", "f64") for small in exact.SMALL]
casts += [(i, "bf16", EVEN) for i in ("i32", "ui32", "i64", "ui64")]
casts += [("i64", "f8E5M2FNUZ", EVEN), ("bf16", "f8E3M4", EVEN)]
casts += [("f8E4M3FNUZ", "f16", EVEN), ("f8E4M3", "f64", EVEN)]
check(casts, passes=["--canonicalize", "--dtype-expand-floats", "--canonicalize"])

targets = ["f16", "bf16", "f8E4M3FN", "f8E5M2FNUZ", "f4E2M1FN"]
casts = [(s, t, m) for s in ("f32", "f64") for t in targets for m in MODES]
check(casts + [("f16", "f8E5M2", mode) for mode in MODES], flags=["-O0"])

# A processor without F16C: by the C compiler's own library, and inline.
casts = [("f16", "f32", EVEN), ("f32", "f16", EVEN), ("f64", "f16", EVEN)]
check(casts, flags=["-O2"])
check(casts, flags=["-O2", "-nodefaultlibs", "-lc"], features="-f16c")

# One with it. The instructions need not be there for the result to be right.
check([(small, "f32", EVEN) for small in exact.SMALL], features="+f16c")

# Down and up again, which for most formats never leaves f32.
trip = "%t = arith.truncf %x0 : f32 to {0}\n%y = arith.extf %t : {0} to f32"
source = "".join(native.loop(kind, ["f32"], "f32", trip.format(kind)) for kind in exact.SMALL)
library = native.load(source, features="-f16c")
for kind in exact.SMALL:
    inputs = exact.hard_inputs("f32", kind)
    got = native.apply(library, kind, [inputs], np.float32)
    exact.check(kind, inputs, got, exact.rounded(exact.values(inputs, "f32"), kind))

# From f64 to f32, where the neighbours of a result come from NumPy.
library = native.load("".join(function("f64", "f32", mode) for mode in MODES))
low = np.random.default_rng(0).integers(0x7F7FFFFF, size=4096, dtype=np.uint32)
low, high = low.view(np.float32), (low + 1).view(np.float32)
tie = (low.astype(np.float64) + high) / 2
for mode, below, above in [
    ("downward", -high, low),
    ("upward", -low, high),
    ("toward_zero", -low, low),
    ("to_nearest_away", -high, high),
]:
    inputs = np.concatenate([-tie, tie, low])
    got = native.apply(library, f"f64_f32_{mode}", [inputs], np.float32)
    exact.check(mode, inputs, got, np.concatenate([below, above, low]))
