"""Bytecode carries the dialect's version, and a later one is refused."""

# RUN: %python %s

import subprocess


def opt(*flags, data):
    return subprocess.run(["dtype-opt", *flags], input=data, capture_output=True)


bytecode = opt("--emit-bytecode", data=b"%0 = dtype.constant 1 : !dtype.scalar<u8>").stdout
assert opt(data=bytecode).returncode == 0

# A section of versions (7) with a length of 1 and the version 1. A small number
# n is written as the byte 2n + 1.
assert b"\x07\x03\x03" in bytecode[:32]
refused = opt(data=bytecode.replace(b"\x07\x03\x03", b"\x07\x03\x05", 1))
assert refused.returncode == 1
assert b"cannot read version 2 of the dtype dialect, only version 1" in refused.stderr
