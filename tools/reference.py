"""Prints docs/dialect.md, from the records of the TableGen files.

mlir-tblgen's own page repeats the same tables for every op, and lists the enums of arith.
"""

import json
import pathlib
import subprocess
import textwrap
from typing import Any

Record = dict[str, Any]


def read_records() -> Record:
    ours = pathlib.Path(__file__).resolve().parents[1] / "dialect" / "include"
    upstream = subprocess.check_output(["llvm-config", "--includedir"], text=True).strip()
    command = ["llvm-tblgen", "--dump-json", f"-I{ours}", f"-I{upstream}"]
    records: Record = json.loads(subprocess.check_output([*command, ours / "dtype/IR/DtypeOps.td"]))
    return records


def instances(records: Record, name: str) -> list[Record]:
    """The records of a class, in the order of their file."""
    found = [records[each] for each in records["!instanceof"][name]]
    return sorted(found, key=lambda record: int(record["!locs"][0].rpartition(":")[2]))


def description(record: Record) -> str:
    return textwrap.dedent(record["description"]).strip()


def section(title: str, record: Record) -> str:
    return f"### `{title}`\n\n{record['summary']}.\n\n{description(record)}"


def row(op: Record) -> str:
    operands = [f"%{name}" for kind, name in op["arguments"]["args"] if kind["def"] == "Dtype_Any"]
    return f"| `dtype.{op['opName']} {', '.join(operands)}` | {op['summary']} |"


def main() -> None:
    records = read_records()
    ops = instances(records, "Dtype_Op")
    parts = [
        "<!-- Written by `tools/dev reference` from dialect/include/dtype/IR. -->",
        "# The dtype dialect",
        description(records["Dtype_Dialect"]),
        "## Types",
        *(section(f"!dtype.{t['mnemonic']}", t) for t in instances(records, "Dtype_Type")),
        "## Arithmetic",
        "\n".join(["| Op | Gives |", "|---|---|", *(row(op) for op in ops if not description(op))]),
        "## Other ops",
        *(section(f"dtype.{op['opName']}", op) for op in ops if description(op)),
    ]
    print("\n\n".join(parts))


main()
