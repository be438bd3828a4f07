"""A long sum in f16 stalls at 2048. Each way of writing one must not."""

# RUN: %python %s %S/Inputs/sums.mlir %t

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

source, scratch = Path(sys.argv[1]), sys.argv[2]
data = np.random.default_rng(0).uniform(0.25, 0.75, 8192).astype(np.float16)
np.save(f"{scratch}.in.npy", data)
exact = data.astype(np.float64).sum()


def change(options):
    flag = f"--dtype-change-type=from=f32 to=f16 {options}"
    done = subprocess.run(["dtype-opt", source, flag], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


def total(program, name):
    arguments = [f"{scratch}.in.npy", "0", "-o", f"arg1={scratch}.out.npy"]
    subprocess.run(["dtype-run", "-", "-e", name, *arguments], input=program, text=True, check=True)
    return float(np.load(f"{scratch}.out.npy")[0])


kept = change("")
for name in re.findall(r"func @(\w+)", source.read_text()):
    assert total(kept, name) == np.float16(exact), name
assert total(change("keep=none"), "memory") == 2048
