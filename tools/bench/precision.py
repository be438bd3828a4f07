"""What the option `keep` buys on the examples, and what it costs."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from harness import ROOT, Table, output

# The arguments of an example and its exact result, from a source of random f16 values.
Case = tuple[list[Any], Any]
Uniform = Callable[..., Any]


def mean(uniform: Uniform) -> Case:
    x = uniform(4194304)
    return [x], x.mean()


def softmax(uniform: Uniform) -> Case:
    scores, hidden = np.round(uniform(512, 1024) * 512) / 64 - 24, uniform(512, 1024) < 0.5
    hidden[0] = True
    masked = scores + np.where(hidden, np.finfo(np.float32).min, 0)
    weights = np.exp(masked - masked.max(1, keepdims=True))
    return [scores, hidden], weights / weights.sum(1, keepdims=True)


def layer_norm(uniform: Uniform) -> Case:
    x = uniform(256, 4096)
    exact = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-12)
    return [x, np.zeros_like(x)], exact


def matmul(uniform: Uniform) -> Case:
    a, b = uniform(128, 4096), uniform(4096, 256)
    return [a, b], a @ b


def stencil(uniform: Uniform) -> Case:
    plate, rounds = uniform(2048, 2048), 5
    p = plate.copy()
    for _ in range(2 * rounds):
        around = p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]
        p[1:-1, 1:-1] = 0.4 * p[1:-1, 1:-1] + 0.15 * around
    return [np.int64(rounds), plate], p


@dataclass
class Example:
    name: str
    source: str
    target: str
    make: Callable[[Uniform], Case]

    def case(self) -> Case:
        rng = np.random.default_rng(0)
        return self.make(lambda *shape: rng.random(shape).astype(np.float16).astype(np.float64))

    def measure(self, options: str | None, *flags: str) -> tuple[float, Any]:
        """Returns the largest error over the largest exact value, and dtype-run's report."""
        arguments, exact = self.case()
        command = ["dtype-opt", str(ROOT / "examples" / f"{self.name}.mlir")]
        if options is not None:
            command.append(f"--dtype-change-type=from={self.source} to={self.target} {options}")
        program = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        with tempfile.TemporaryDirectory() as folder:
            paths = [f"{folder}/{i}.npy" for i in range(len(arguments))]
            for path, argument in zip(paths, arguments):
                np.save(path, argument)
            saved = f"{folder}/out.npy"
            command = ["dtype-run", "-", *paths, "--cast", "--json", "-o", saved, *flags]
            report = json.loads(output(*command, text=program))
            return float(np.abs(np.load(saved) - exact).max() / np.abs(exact).max()), report


EXAMPLES = [
    Example("sum", "f32", "f16", mean),
    Example("softmax", "f32", "f16", softmax),
    Example("layer_norm", "f32", "f16", layer_norm),
    Example("matmul", "f32", "f16", matmul),
    Example("stencil", "f64", "f32", stencil),
]


def run(docs: bool) -> Iterator[Table]:
    header = ["Example", "Change", "Original", "ms", "`keep=none`", "ms", "Default", "ms"]
    table = Table("precision", header)
    for example in EXAMPLES:
        row = [f"`{example.name}.mlir`", f"{example.source} to {example.target}"]
        for options in None, "keep=none", "":
            error, report = example.measure(options, "--time", "--repeat", "20")
            row += [
                "NaN" if np.isnan(error) else f"{error:.1e}",
                f"{report['original']['seconds'] * 1e3:.1f}",
            ]
        table.rows.append(row)
    yield table
