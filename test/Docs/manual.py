"""Runs the code blocks of README.md and docs/*.md.

An `mlir` block must be a valid module. In a `console` block, each `$ command` runs in a copy of
the repository's root, and must print what follows it on either stream. It must succeed, unless
that text has the word "error:". A command goes on after a backslash and through a here-document.

Runs of spaces count as one, a time (`2.98 ms`) or a ratio (`1.38x`) matches any other, and `...`
matches any text. What cannot run in a test, such as a build, belongs in an `sh` block.
"""

# UNSUPPORTED: sanitizers
# RUN: rm -rf %t && %python %s %source %build %t

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*(?:.*<<-? ?'?(\w+).*\n(?:.*\n)*?\2\n|.*\n))", re.M)
VARYING = re.compile(r"\b\d[\d.]*(?: (?:ns|us|µs|ms|s)|x)\b")


def normalize(text):
    return " ".join(VARYING.sub("FIGURE", text).split())


def matches(expected, actual):
    parts = (re.escape(part.strip()) for part in normalize(expected).split("..."))
    return re.fullmatch(".*".join(parts), normalize(actual))


def run(command, text=""):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        input=text,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def check_console(block):
    before, *rest = COMMAND.split(block)
    if before:
        yield "a console block starts with `$ `"
    for command, expected in zip(rest[::3], rest[2::3]):
        result = run(command)
        # `head` closes its pipe early.
        succeeded = result.returncode == 0 or "| head" in command
        if not matches(expected, result.stdout) or not (succeeded or "error:" in expected):
            yield f"$ {command}ended with {result.returncode} and printed\n{result.stdout}"


def check_mlir(block):
    # Only the generic form can name an op of a dialect that is not there.
    result = run("dtype-opt --allow-unregistered-dialect", block)
    if result.returncode:
        yield result.stdout


def main(source, build, root):
    shutil.copytree(source / "examples", root / "examples")
    for name in "docs", "test", "tools":
        (root / name).symlink_to(source / name)
    (root / "build").symlink_to(build)
    os.chdir(root)
    os.environ["DTYPE_PREBUILT"] = str(build)

    checks = {"console": check_console, "mlir": check_mlir}
    count = failures = 0
    for page in sorted([*source.glob("README.md"), *source.glob("docs/*.md")]):
        text = page.read_text()
        for block in BLOCK.finditer(text):
            if block[2] not in checks:
                continue
            count += 1
            line = text.count("\n", 0, block.start()) + 1
            for problem in checks[block[2]](re.sub(f"(?m)^{block[1]}", "", block[3])):
                failures += 1
                print(f"{page}:{line}: {problem}")
    assert count and not failures


assert matches("a  1.5 ms\n...\nz", "a 20 us\nb\nc\nz") and not matches("1.5 MiB", "2.5 MiB")
main(*map(Path, sys.argv[1:]))
