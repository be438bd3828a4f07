"""libdtype.so exports the frozen list of our symbols, MLIR's C API, and nothing else.

A line may be added to Inputs/symbols.txt, but never changed or removed.
"""

# RUN: %python %s %S/Inputs/symbols.txt %build/lib %source/capi/include

import re
import subprocess
import sys
from pathlib import Path

frozen, libraries, include = map(Path, sys.argv[1:])


def symbols(*arguments):
    command = ["llvm-nm", "--defined-only", "--extern-only", "-j", *arguments]
    return set(subprocess.check_output(command, text=True).split())


def is_ours(name):
    return re.search("^dtype|_dtype_|Dtype|PluginInfo$", name)


exported = symbols("--dynamic", libraries / "libdtype.so")
ours, listed = set(filter(is_ours, exported)), set(frozen.read_text().split())
assert not listed - ours, f"no longer exported: {sorted(listed - ours)}"
assert not ours - listed, f"exported, but not in {frozen}: {sorted(ours - listed)}"
assert "mlirContextCreate" in exported
assert all(name.startswith("mlir") for name in exported - ours), exported - ours

headers = [*include.glob("dtype-c/*.h"), *include.glob("dtype-c/Rules/*.h")]
declared = re.findall(r"_EXPORTED\s[^;(]*?\b([a-z]\w+)\(", "".join(h.read_text() for h in headers))
assert len(declared) > 50 and not set(declared) - ours, set(declared) - ours

# The static library has no MLIR in it, and takes no C name that a host might use.
archived = symbols(libraries / "libdtype.a")
strays = {n for n in archived if re.fullmatch(r"[a-zA-Z]\w*", n) and not is_ours(n)}
assert not strays and "mlirRegisterDtypePasses" in archived, strays
