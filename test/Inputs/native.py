"""Compiles MLIR as an outside user would, and calls it on NumPy arrays."""

import ctypes
import subprocess
import tempfile

import numpy as np


def run(*command, text=None):
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def load(source, passes=(), features="", flags=("-O2", "-march=native")):
    """Returns `source` as a library. It links only if it needs no runtime."""
    lower = f"--dtype-lower-to-llvm=features={{{features}}}"
    lowered = run("dtype-opt", *passes, lower, text=source)
    llvm = run("mlir-translate", "--mlir-to-llvmir", text=lowered)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/library.so"
        link = ["-shared", "-fPIC", "-Wl,-z,defs", "-lm", "-o", path]
        run("clang", "-w", *flags, "-x", "ir", "-", *link, text=llvm)
        return ctypes.CDLL(path)


def call(library, name, *arrays):
    """Calls a function whose arguments are memrefs of one dimension."""
    fields = []
    for array in arrays:
        fields += [array.ctypes.data, array.ctypes.data, 0, len(array), 1]
    library[name](*map(ctypes.c_int64, fields))


def loop(name, inputs, output, body):
    """A function that computes %y from %x0, %x1 ... for each element."""
    arguments = "".join(f"%in{i}: memref<?x{t}>, " for i, t in enumerate(inputs))
    loads = "\n".join(
        f"%x{i} = memref.load %in{i}[%i] : memref<?x{t}>" for i, t in enumerate(inputs)
    )
    return f"""
func.func @{name}({arguments}%out: memref<?x{output}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?x{output}>
  scf.for %i = %c0 to %n step %c1 {{
    {loads}
    {body}
    memref.store %y, %out[%i] : memref<?x{output}>
  }}
  return
}}"""


def apply(library, name, inputs, output):
    """Runs a function made by `loop`, and returns its array of type `output`."""
    result = np.zeros(len(inputs[0]), output)
    call(library, name, *map(np.ascontiguousarray, inputs), result)
    return result
