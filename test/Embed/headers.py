"""Each public header stands alone, as strict C11 and as C++, and includes no C++ of MLIR."""

# RUN: %python %s %source "%cc" "%cxx"

import re
import subprocess
import sys
from pathlib import Path

source, cc, cxx = sys.argv[1:]
folder = Path(source, "capi/include")
headers = [*folder.glob("dtype-c/*.h"), *folder.glob("dtype-c/Rules/*.h")]
assert len(headers) > 10
STRICT = ["-pedantic-errors", "-Wundef", "-fsyntax-only", "-"]

for header in headers:
    allowed = "dtype-c/Rules/" if header.parent.name == "Rules" else "dtype-c/|mlir-c/"
    for name in re.findall(r"#include (.*)", header.read_text()):
        assert re.match(f'"({allowed})|<std[a-z]+.h>', name), (header, name)
    # Including it twice tries its guard.
    text = f'#include "{header.relative_to(folder)}"\n' * 2 + "extern int something;"
    for compiler in f"{cc} -Wstrict-prototypes -x c", f"{cxx} -x c++":
        subprocess.run(compiler.split() + STRICT, input=text, text=True, check=True)

# The umbrella has them all, with C linkage.
umbrella = subprocess.check_output([*cc.split(), "-M", folder / "dtype-c/Dtype.h"], text=True)
for header in headers:
    assert str(header.relative_to(folder)) in umbrella, header
    assert header.name in ("Dtype.h", "Export.h") or 'extern "C"' in header.read_text(), header
