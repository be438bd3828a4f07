"""Calls the rules in libdtype.so, with kinds and lattices by their names."""

import ctypes
import os
import pathlib
import shutil

# A sanitizer's runtime, preloaded for Python, would clash with the one in our tools.
os.environ.pop("LD_PRELOAD", None)

library = ctypes.CDLL(pathlib.Path(shutil.which("dtype-opt")).parents[1] / "lib/libdtype.so")
library.dtypeKindGetName.restype = ctypes.c_char_p
library.dtypeKindCastIsSafe.restype = library.dtypeKindCastIsLossless.restype = ctypes.c_bool


def parse(function, name):
    return function(name.encode(), ctypes.c_size_t(len(name)))


def kind(name):
    return parse(library.dtypeKindParse, name)


def join(lattice, *names):
    """The least upper kind, or "-"."""
    kinds = (ctypes.c_int * len(names))(*map(kind, names))
    number = parse(library.dtypeLatticeParse, lattice)
    result = library.dtypeLeastUpperKind(number, kinds, ctypes.c_size_t(len(names)))
    return "-" if result < 0 else library.dtypeKindGetName(result).decode()


def is_safe(source, target):
    return library.dtypeKindCastIsSafe(kind(source), kind(target))


def is_lossless(source, target):
    return library.dtypeKindCastIsLossless(kind(source), kind(target))
