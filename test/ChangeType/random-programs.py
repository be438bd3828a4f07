"""Every change of a random program verifies, survives printing, and keeps exact results.

With arguments, FIRST and COUNT, it tries other seeds.
"""

# RUN: %python %s

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "Inputs"))
import generator  # noqa: E402

CHANGES = {
    "f32": [
        "to=f64",
        "to=f64 skip=f0,f3",
        "to=f16",
        "to=bf16 keep=none",
        "to=f16 boundary=keep",
        "to=bf16 only=f1,f2,f5",
    ],
    "i32": ["to=i64", "to=i16", "to=i16 keep=none skip=f1"],
}


def tool(*command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout


def run(text):
    return tool("dtype-run", "--entry=main", "--full", "-", "0", text=text)


first, count = map(int, sys.argv[1:] or (0, 1))
for seed in range(first, first + count):
    for element, changes in CHANGES.items():
        program = generator.module(seed, element, 12)
        expected = run(program)
        assert len(set(expected.split())) > 8, expected
        for options in changes:
            flag = f"--dtype-change-type=from={element} {options}"
            changed = tool("dtype-opt", flag, text=program)
            assert options.split()[0][3:] in changed
            assert run(changed) == expected, (seed, flag)
