"""What NumPy writes is read, what is written NumPy reads, and a bad file is named."""

# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import io
import itertools
from pathlib import Path

import numpy as np

from identity import echo, refusal

numbers = itertools.count()


def file(content):
    path = Path(f"in{next(numbers)}.npy")
    path.write_bytes(content)
    return str(path)


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def by_hand(header, data=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


def raw(descr, data, count):
    return by_hand(f"{{'descr': '{descr}', 'fortran_order': False, 'shape': ({count},), }}\n", data)


elements = {"b1": "i1", "f2": "f16", "f4": "f32", "f8": "f64"}
elements |= {"c8": "complex<f32>", "c16": "complex<f64>"}
elements |= {f"i{size}": f"i{8 * size}" for size in (1, 2, 4, 8)}
elements |= {f"u{size}": f"ui{8 * size}" for size in (1, 2, 4, 8)}
shapes = itertools.cycle([(2, 3, 4), (), (5, 2), (0,), (3, 0, 2), (7,), (3, 1, 2)])
versions = itertools.cycle([(1, 0), (2, 0), (3, 0)])
rng = np.random.default_rng(0)
arrays, arguments = [], []
for (code, element), endian, order in itertools.product(elements.items(), "<>", "CF"):
    for shape in next(shapes), (2, 3):
        values = rng.integers(0, 2 if code == "b1" else 120, shape)
        array = np.array(values * (1 + 2j if code[0] == "c" else 1), endian + code, order=order)
        arrays.append(array.astype(code))
        spelling = f"tensor<{'?x' * len(shape)}{element}>"
        arguments.append((spelling, file(saved(array, next(versions)))))
echo(arguments, "-o", "out/")
for i, array in enumerate(arrays):
    np.testing.assert_array_equal(np.load(f"out/result{i}.npy"), array, strict=True)

# The descriptors of ml_dtypes, as it writes them and as NumPy saves them again.
bf16, e4m3, e5m2 = b"\xc0\x3f\x00\xc0", b"\x3c\xc0", b"\x3e\xc0"
small = [
    ("tensor<2xbf16>", file(raw("<V2", bf16, 2))),
    ("tensor<2xf8E4M3FN>", file(raw("<V1", e4m3, 2))),
    ("tensor<2xf8E5M2>", file(raw("<f1", e5m2, 2))),
    ("tensor<2xbf16>", file(raw("|V2", bf16, 2))),
    ("tensor<2xf8E5M2>", file(raw("|V1", e5m2, 2))),
]
assert echo(small) == [[1.5, -2]] * 5
echo(small, "-o", "small/")
assert [np.load(f"small/result{i}.npy").tobytes() for i in range(3)] == [bf16, e4m3, e5m2]

# Other writers order, quote and space the header differently.
cases = [
    ("tensor<1xi8>", by_hand('{"shape":(1L,),"fortran_order":False,"descr":"i1"}', b"\5"), [5]),
    ("tensor<2xi1>", raw("|b1", b"\xfe\0", 2), [True, False]),
    ("tensor<1xi8>", saved(np.array([200], "u1")), [-56]),
    ("index", saved(np.array(-3, "i8")), -3),
]
assert echo([(t, file(content)) for t, content, _ in cases]) == [case[2] for case in cases]

doubles = saved(np.array([1 + 2**-8 + 2**-40, 2.5]))
assert echo([("tensor<2xbf16>", file(doubles))], "--cast") == [[1 + 2**-7, 2.5]]

archive = io.BytesIO()
np.savez(archive, np.zeros(2))
for content, message in [
    (doubles, "expected 2xf32, but got 2xf64; --cast converts it"),
    (saved(np.zeros(3, "f4")), "expected 2xf32, but got 3xf32\n"),
    (doubles[:-1], "truncated: 2xf64 takes 16 bytes, but 15 follow the header"),
    (doubles + b"\0", "too long: 2xf64 takes 16 bytes, but 17 follow the header"),
    (doubles[:40], "truncated: the file ends within its header"),
    (b"", "truncated: the file ends within its header"),
    (b"1.0, 2.0\n", "this is not a .npy file"),
    (archive.getvalue(), "this is a .npz archive"),
    (b"\x93NUMPY\4\0" + doubles[8:], "unknown format version 4.0"),
    (saved(np.zeros(2, "f4,f4")), "the array holds records, not numbers"),
    (saved(np.array(["a", None])), "elements of type '|O' are not supported"),
    (raw("<V1", e4m3, 2), "the file holds an 8-bit float, but does not say which"),
    (raw("<f4", b"", 2**62), f"{2**62}xf32 does not fit in memory"),
    (raw("<f4", b"", 2**64), "a size does not fit in 64 bits"),
    (raw("<f4", b"", "1," * 64 + "1"), "more than 64 dimensions"),
    (raw("<f4", b"", -1), "the header is not a dictionary of"),
    (by_hand("{'descr': '<f4', 'shape': ()}"), "the header is not a dictionary of"),
]:
    path = file(content)
    error = refusal([("tensor<2xf32>", path)])
    assert f"error: arg0: {path}: {message}" in error, error
assert "cannot read absent.npy: No such file" in refusal([("f32", "absent.npy")])
