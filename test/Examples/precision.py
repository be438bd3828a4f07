"""With the default `keep`, and only with it, the examples are right to f16's last places."""

# RUN: %python %s %source/tools/bench

import sys

sys.path.insert(0, sys.argv[1])
import precision  # noqa: E402

for example in precision.EXAMPLES:
    if example.target == "f16":
        assert example.measure("")[0] < 1e-3, example.name
        assert not example.measure("keep=none")[0] < 1e-2, example.name
