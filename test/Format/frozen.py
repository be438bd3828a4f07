"""The frozen files of each format version still mean the same, and use the whole dialect.

Beside each text stand its bytecode, and the generic form that both had when they were frozen.
"""

# RUN: %python %s %S/Inputs %source/dialect/include %mlir_include

import json
import re
import subprocess
import sys
from pathlib import Path

inputs, include, mlir_include = sys.argv[1:]
used = ""
for text in Path(inputs).glob("version-*.mlir"):
    frozen = text.with_suffix(".generic").read_text()
    for file in text, text.with_suffix(".mlirbc"), text.with_suffix(".generic"):
        now = subprocess.check_output(["dtype-opt", "--mlir-print-op-generic", file], text=True)
        assert now.strip() == frozen.strip(), f"{file} has changed its meaning"
    used += frozen

definitions = f"{include}/dtype/IR/DtypeOps.td"
records = json.loads(
    subprocess.check_output(
        ["llvm-tblgen", "--dump-json", "-I", include, "-I", mlir_include, definitions]
    )
)


def ours(base, field):
    return {records[r][field] for r in records["!instanceof"][base] if r.startswith("Dtype_")}


ops, types = ours("Op", "opName"), ours("TypeDef", "mnemonic")
assert "cast" in ops and "ptr" in types
missing = ops - set(re.findall(r'"dtype\.(\w+)"', used))
missing |= types - set(re.findall(r"!dtype\.(\w+)", used))
assert not missing, f"no frozen file uses {sorted(missing)}"
