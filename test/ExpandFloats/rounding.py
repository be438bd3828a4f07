# RUN: %cc -shared -fPIC -I%S/../.. -I%S/../../dialect/include -o %t.so \
# RUN:   %S/Inputs/convert.c %S/../../dialect/Rules/Format.c \
# RUN:   %S/../../dialect/Rules/Kind.c %S/../../dialect/Rules/Rounding.c
# RUN: %preload %python %s %t.so
"""The rounding that folders and the change of types share is exact."""

import ctypes
import itertools
import sys

import exact
import numpy as np

library = ctypes.CDLL(sys.argv[1])
KINDS = [*exact.SMALL, *exact.NATIVE]

for source, target in itertools.product(KINDS, KINDS):
    inputs = exact.hard_inputs(source, target)
    # The long lists are thinned here, and whole in the test of generated code.
    if len(inputs) > 2**12 and not (source in ("f32", "f64") and target in exact.SMALL):
        inputs = inputs[::13]
    for saturate in (False, True):
        patterns = inputs.view(f"uint{8 * inputs.itemsize}").astype(np.uint64)
        address = ctypes.c_void_p(patterns.ctypes.data)
        library.convert(source.encode(), target.encode(), saturate, len(patterns), address)
        result = np.dtype(exact.storage(target))
        got = patterns.astype(f"uint{8 * result.itemsize}").view(result)
        exact.check_cast(inputs, got, source, target, saturate=saturate)
