"""Files as people save them give the same result, and a failure writes nothing."""

# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

GOOD = b"""// A comment.
func.func @f(%x: f64) -> f64 {
  return %x : f64
}
"""
BAD = GOOD + b"// -----\noops\n"
CHANGE = "--dtype-change-type=from=f64 to=f32"


def run(*command, text=b"", status=0, **options):
    result = subprocess.run(command, input=text, capture_output=True, **options)
    assert result.returncode == status, (command, result)
    return result


def test_line_ends_and_marks():
    foreign = b'"a.b"() {c = #a<\n1>} : () -> ()\n'
    for command, text, status in [
        (["dtype-opt", CHANGE, "--mlir-print-debuginfo"], GOOD, 0),
        (["dtype-opt", "--split-input-file"], GOOD + b"// -----\n" + GOOD, 0),
        (["dtype-opt", "--allow-unregistered-dialect"], foreign, 0),
        (["dtype-opt", "--verify-diagnostics"], b"// expected-error @+1 {{unknown}}\noops\n", 0),
        (["dtype-opt"], b"oops\n", 1),
        (["dtype-opt"], b"", 0),
        (["dtype-run", "-", "2.5"], GOOD, 0),
    ]:
        clean = run(*command, text=text, status=status)
        saved = run(*command, text=b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), status=status)
        assert (saved.stdout, saved.stderr) == (clean.stdout, clean.stderr), command
    for command in ["dtype-opt"], ["dtype-run", "-"]:
        message = run(*command, text=GOOD.decode().encode("utf-16"), status=1).stderr
        assert message == b"<stdin>:1:1: error: the input is UTF-16; save it as UTF-8\n"


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))


def test_failures():
    file = Path("file.mlir")
    for text, flags in [
        (BAD, []),
        (BAD, ["--split-input-file"]),
        (GOOD, ["--dtype-change-type=from=f64"]),
        (GOOD + b"// expected-error {{absent}}\n", ["--verify-diagnostics"]),
    ]:
        file.write_bytes(text)
        for output in "-", "/dev/stdout", "new.mlir", file:
            assert run("dtype-opt", file, *flags, "-o", output, status=1).stdout == b""
            assert file.read_bytes() == text and os.listdir() == [file.name]
    full = subprocess.run(
        ["dtype-opt", file, "-o", file], capture_output=True, preexec_fn=limit_file_size
    )
    assert full.returncode and file.read_bytes() == text and os.listdir() == [file.name]


def test_replacement():
    """The input is large enough to be mapped, and is replaced through a link."""
    blob = "0x40000000" + "0000803F" * 20000
    text = f"""memref.global @g : memref<20000xf32> = dense_resource<w>
               {{-# dialect_resources: {{builtin: {{w: "{blob}"}}}} #-}}""".encode()
    expected = run("dtype-opt", text=text).stdout
    file, link = Path("100%.mlirbc"), Path("link")
    run("dtype-opt", "--emit-bytecode", "-o", file, text=text)
    # Through a pipe, the bytecode is not aligned as its resource asks.
    assert run("dtype-opt", text=file.read_bytes()).stdout == expected
    file.chmod(0o640)
    link.symlink_to(file)
    run("dtype-opt", link, "-o", link)
    assert link.is_symlink() and stat.S_IMODE(file.stat().st_mode) == 0o640
    assert file.read_bytes() == expected


def test_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    run("dtype-opt", "-o", "pipe", text=GOOD)
    assert os.read(reader, 1000) == run("dtype-opt", text=GOOD).stdout
    run("dtype-opt", f"{CHANGE} report=pipe", text=GOOD)
    assert b'"changed"' in os.read(reader, 1000)


test_line_ends_and_marks()
test_failures()
test_replacement()
test_pipe()
