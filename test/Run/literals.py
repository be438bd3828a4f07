"""Literals are rounded once, take their shapes, and are refused with a reason."""

# RUN: %python %s

import random
from decimal import Decimal, getcontext

from identity import echo, refusal

getcontext().prec = 2000


def value(bits, mantissa, bias):
    field, fraction = divmod(bits, 1 << mantissa)
    return (fraction + (bool(field) << mantissa)) * Decimal(2) ** (max(field, 1) - bias - mantissa)


# A decimal a hair from a tie would be the tie itself in any wider float.
rng = random.Random(0)
for kind, mantissa, bias, largest in [
    ("f8E4M3FN", 3, 7, 0x7E),
    ("f8E5M2", 2, 15, 0x7B),
    ("f16", 10, 15, 0x7BFF),
    ("bf16", 7, 127, 0x7F7F),
    ("f32", 23, 127, 0x7F7FFFFF),
    ("f64", 52, 1023, 0x7FEFFFFFFFFFFFFF),
]:
    texts, expected = [], []
    for low in [0, 1, largest - 1] + [rng.randrange(largest) for _ in range(20)]:
        tie = (value(low, mantissa, bias) + value(low + 1, mantissa, bias)) / 2
        texts += [tie - tie.scaleb(-40), tie, tie + tie.scaleb(-40)]
        expected += [low, low + low % 2, low + 1]
    array = f"tensor<?x{kind}>"
    [got] = echo([(array, f"[{','.join(map(str, texts))}]")], "--hex")
    assert [int(bits, 16) for bits in got] == expected, kind
    # What is printed reads back as the same bits.
    [printed] = echo([(array, f"[{','.join(got)}]")])
    assert echo([(array, str(printed))], "--hex") == [got], kind

cases = [
    ("f32", "-inf", "-inf"),
    ("f32", "NaN", "nan"),
    ("f32", "-.5", -0.5),
    ("f32", "0x1.8p1", 3),
    ("f32", "1e-60", 0),
    ("bf16", "0x3FC0", 1.5),
    ("f16", "65519", 65504),
    ("i8", "200", -56),
    ("i8", "0xFF", -1),
    ("i32", "1e6", 1000000),
    ("i32", "010", 10),
    ("i64", "9007199254740993", 9007199254740993),
    ("i1", "True", True),
    ("tensor<2x2xi8>", "7", [[7, 7], [7, 7]]),
    ("tensor<?x2xi8>", "1=7", [[7, 7]]),
    ("tensor<?x2xi8>", "1x2xi8=7", [[7, 7]]),
    ("tensor<?x?xi8>", "2x2=[1, 2]", [[1, 2], [1, 2]]),
    ("tensor<?x?xi8>", "2x2=[1, 2, 3, 4]", [[1, 2], [3, 4]]),
    ("tensor<?x?xi8>", " [ [1,\r\n2,],\n] ", [[1, 2]]),
    ("tensor<?x?xi8>", "[[], []]", [[], []]),
    ("tensor<?x?xi8>", "0x3=random", []),
]
assert echo([case[:2] for case in cases]) == [case[2] for case in cases]

for spelling, text, message in [
    ("f16", "65520", "'65520' is outside the range of f16"),
    ("f64", "1e99999", "'1e99999' is outside the range of f64"),
    ("f8E4M3FN", "inf", "'inf' is outside the range of f8E4M3FN"),
    ("si8", "128", "'128' is outside the range of i8"),
    ("ui8", "-1", "'-1' is outside the range of u8"),
    ("i64", "1.00000000000000000000001", "is not an integer"),
    ("i16", "0x10000", "'0x10000' has more bits than i16"),
    ("f32", "1.5f", "'1.5f' is not a number"),
    ("f32", "1,5", "unexpected ',5' after the value"),
    ("f32", "", "expected a number at the end"),
    ("f32", "[1]", "expected f32, but got 1xf32"),
    ("tensor<2x2xf32>", "[1, 2]", "expected 2x2xf32, but got 2xf32"),
    ("tensor<?xf32>", "[1 2]", "expected ',' or ']' before '2]'"),
    ("tensor<?x?xf32>", "[[1], [2, 3]]", "the rows of the list differ in shape"),
    ("tensor<?x?xf32>", "[[], 1]", "the rows of the list differ in shape"),
    ("tensor<?xf32>", "[" * 50000, "more than 64 dimensions"),
    ("tensor<?x?xf32>", "1", "the type leaves sizes open; give a shape, as in 64x64=1"),
    ("tensor<?xf32>", "3xf64=1", "expected a size or f32 before 'f64=1'"),
    ("tensor<?xf32>", "3=[1, 2]", "a list of 2xf32 cannot fill 3xf32"),
    ("tensor<?xf32>", "99999999999999999999=1", "a size does not fit in 64 bits"),
    ("tensor<?x?xf32>", "4294967296x4294967296=1", "does not fit in memory"),
    ("f32", "random:2:1", "the lower one comes first"),
]:
    error = refusal([(spelling, text)])
    assert message in error and f"@identity(arg0: {spelling}) -> {spelling}" in error, error

# Random data follows its seed and its bounds, and differs between arguments.
draws = [("tensor<?xf32>", "900=random"), ("tensor<?xf32>", "900=random")]
draws += [("tensor<?xf64>", "900=random:-1e308:1e308"), ("tensor<?xi8>", "900=random:-2:2")]
first, second, huge, small = echo(draws)
assert first == echo(draws, "--seed", "0")[0] != echo(draws, "--seed", "1")[0]
assert first != second and 0 <= min(first) < 0.01 and 0.99 < max(first) <= 1
assert abs(sum(first) / 900 - 0.5) < 0.03 and min(huge) < -9e307 and max(huge) > 9e307
assert set(small) == {-2, -1, 0, 1, 2}
