"""A reference for casts that shares nothing with the product.

A small float is the sorted list of its values, and rounding is a search in that
list. Values are long doubles, which hold every 64-bit integer and every tie.
"""

import functools

import numpy as np

REAL = np.longdouble
assert np.finfo(REAL).nmant >= 63

# Exponent bits, mantissa bits, bias, and which patterns are not finite.
SMALL = {
    "f16": (5, 10, 15, "ieee"),
    "bf16": (8, 7, 127, "ieee"),
    "f8E4M3FN": (4, 3, 7, "fn"),
    "f8E5M2": (5, 2, 15, "ieee"),
    "f8E4M3": (4, 3, 7, "ieee"),
    "f8E3M4": (3, 4, 3, "ieee"),
    "f8E4M3FNUZ": (4, 3, 8, "fnuz"),
    "f8E5M2FNUZ": (5, 2, 16, "fnuz"),
    "f8E4M3B11FNUZ": (4, 3, 11, "fnuz"),
    "f6E2M3FN": (2, 3, 1, "finite"),
    "f6E3M2FN": (3, 2, 3, "finite"),
    "f4E2M1FN": (2, 1, 1, "finite"),
}
NATIVE = {"f32": np.float32, "f64": np.float64, "i1": np.bool_}
for bits in (8, 16, 32, 64):
    NATIVE[f"i{bits}"] = np.dtype(f"int{bits}").type
    NATIVE[f"ui{bits}"] = np.dtype(f"uint{bits}").type


def is_float(kind):
    return "f" in kind


def width(kind):
    if kind in SMALL:
        return 1 + SMALL[kind][0] + SMALL[kind][1]
    return 8 * np.dtype(NATIVE[kind]).itemsize


def storage(kind):
    """The NumPy type of an array of this kind: small floats are bit patterns."""
    return NATIVE.get(kind) or (np.uint16 if width(kind) > 8 else np.uint8)


@functools.cache
def ladder(kind):
    """The finite magnitudes in order, then the one that would come next."""
    exponent, mantissa, bias, specials = SMALL[kind]
    count = 2 ** (exponent + mantissa)
    count -= {"ieee": 2**mantissa, "fn": 1}.get(specials, 0)
    field, fraction = np.divmod(np.arange(count + 1), 2**mantissa)
    digits = fraction + (field > 0) * 2**mantissa
    return np.ldexp(digits.astype(REAL), np.maximum(field, 1) - bias - mantissa)


def ties(kind):
    steps = ladder(kind)
    return (steps[:-1] + steps[1:]) / 2


@functools.cache
def decoded(kind):
    """The value of each pattern of a small float."""
    steps, sign = ladder(kind)[:-1], 2 ** (width(kind) - 1)
    table = np.full(2 * sign, np.nan, REAL)
    table[: len(steps)] = steps
    if SMALL[kind][3] == "ieee":
        table[len(steps)] = np.inf
    table[sign:] = -table[:sign]
    if SMALL[kind][3] == "fnuz":
        table[sign] = np.nan
    return table


def values(data, kind):
    """The exact values of an array of `kind`."""
    if kind in SMALL:
        return np.take(decoded(kind), data, mode="wrap")
    with np.errstate(invalid="ignore"):
        return data.astype(REAL)


def round_small(x, kind, mode, saturate):
    steps, specials = ladder(kind), SMALL[kind][3]
    size, last = np.abs(x), len(steps) - 1
    if mode in ("to_nearest_even", "to_nearest_away"):
        below = np.searchsorted(ties(kind), size, "left")
        above = np.searchsorted(ties(kind), size, "right")
        index = np.where((below % 2 == 0) & (mode == "to_nearest_even"), below, above)
    else:
        outward = {"upward": x > 0, "downward": x < 0, "toward_zero": False}[mode]
        down = np.minimum(np.searchsorted(steps, size, "right") - 1, last - 1)
        up = np.minimum(np.searchsorted(steps, size, "left"), last)
        index = np.where(outward | np.isinf(x), up, down)
    overflow = np.inf if specials == "ieee" else np.nan
    if saturate or specials == "finite":
        overflow = steps[-2]
    result = np.copysign(np.append(steps[:-1], overflow)[index], x)
    if specials == "fnuz":
        result[result == 0] = 0
    result[np.isnan(x)] = 0 if specials == "finite" else np.nan
    return result


def rounded(x, kind, mode="to_nearest_even", saturate=False):
    """The values that the exact values `x` have after a cast to `kind`.

    An integer target clamps, as it does for a float source.
    """
    if kind in SMALL:
        return round_small(x, kind, mode, saturate)
    if kind == "i1":
        return (x != 0).astype(REAL)
    if is_float(kind):
        limit = np.finfo(NATIVE[kind]).max if saturate else np.inf
        with np.errstate(over="ignore", invalid="ignore"):
            return np.clip(x, -limit, limit).astype(NATIVE[kind]).astype(REAL)
    limits = np.iinfo(NATIVE[kind])
    whole = np.clip(np.trunc(x), REAL(limits.min), REAL(limits.max))
    return np.where(np.isnan(x) | (whole == 0), 0, whole)


def hard_inputs(source, target):
    """All values of a short source. From a wide one, each value and each tie of
    the target with its two neighbours, and the extremes."""
    kind = storage(source)
    if source == "i1":
        return np.array([False, True])
    if width(source) <= 16:
        return np.arange(2 ** width(source)).astype(kind)
    marks = np.ldexp(REAL(1), np.arange(-150, 130))
    if target in SMALL:
        marks = np.concatenate([marks, ladder(target), ties(target)])
    marks = np.concatenate([marks, -marks])
    if is_float(source):
        limits = np.finfo(kind)
        with np.errstate(over="ignore"):
            x = np.append(marks, [limits.max, limits.min, 0, np.inf]).astype(kind)
        # The neighbours of the infinities and zeros are NaNs with few and many bits.
        x = np.append(x, -x[-2:]).view(f"uint{width(source)}")
    else:
        limits = np.iinfo(kind)
        marks = marks[(marks >= limits.min) & (marks <= REAL(limits.max))]
        x = np.append(marks.astype(kind), np.array([limits.min, limits.max], kind))
    one = x.dtype.type(1)
    return np.unique(np.concatenate([x - one, x, x + one])).view(kind)


def check(what, inputs, got, expected):
    """Asserts equal values: zeros have their sign, and any NaN is any other."""
    assert len(got) == len(expected), what
    same = (got == expected) & (np.signbit(got) == np.signbit(expected))
    wrong = np.flatnonzero(~(same | np.isnan(got) & np.isnan(expected)))
    assert not wrong.size, (
        f"{what}: {wrong.size} wrong; {inputs[wrong[0]]!r} gives "
        f"{got[wrong[0]]!r}, not {expected[wrong[0]]!r}"
    )


def check_cast(inputs, got, source, target, mode="to_nearest_even", saturate=False):
    """Asserts that the array `got` is the array `inputs` after a cast."""
    x = values(inputs, source)
    if is_float(source) or is_float(target) or saturate or target == "i1":
        expected = rounded(x, target, mode, saturate)
    else:
        expected = values(inputs.astype(NATIVE[target]), target)
    what = f"{source} to {target}, {mode}" + (", saturating" if saturate else "")
    check(what, x, values(got, target), expected)
