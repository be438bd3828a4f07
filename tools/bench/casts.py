"""Casts between f32 and the small floats, beside PyTorch, XLA and ml_dtypes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import harness
from harness import Job, Table

SIZE = 2**20
COLOURS = ["#0b5cad", "#74a9dd", "#e08a2e", "#5f9e6e", "#999999"]

# The peers' name for each kind, and the integer that holds its bits.
KINDS = {
    "f32": ("float32", "int32"),
    "f8E4M3FN": ("float8_e4m3fn", "int8"),
    "f8E5M2": ("float8_e5m2", "int8"),
    "f16": ("float16", "int16"),
    "bf16": ("bfloat16", "int16"),
}
CASTS = [pair for kind in list(KINDS)[1:] for pair in [("f32", kind), (kind, "f32")]]

LOOP = """
func.func @{source}_{target}(%in: memref<?x{source}>, %out: memref<?x{target}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %in, %c0 : memref<?x{source}>
  scf.for %i = %c0 to %n step %c1 {{
    %x = memref.load %in[%i] : memref<?x{source}>
    %y = dtype.cast %x : {source} to {target}
    memref.store %y, %out[%i] : memref<?x{target}>
  }}
  return
}}"""


def torch_cast(torch: Any, bits: Any, out: Any, source: str, target: str) -> Job:
    x = torch.from_numpy(bits).view(getattr(torch, source))
    y = torch.from_numpy(out).view(getattr(torch, target))
    return lambda: y.copy_(x)


def jax_cast(jax: Any, bits: Any, out: Any, source: str, target: str) -> Job:
    x = jax.numpy.asarray(bits.view(getattr(jax.numpy, source)))
    y = jax.numpy.zeros(len(out), target)
    # XLA writes into a donated buffer, and so allocates nothing.
    cast = jax.jit(lambda x, _: x.astype(target), donate_argnums=1, keep_unused=True)

    def job() -> None:
        nonlocal y
        y = cast(x, y).block_until_ready()

    return job


def ml_dtypes_cast(_: Any, bits: Any, out: Any, source: str, target: str) -> Job:
    x, y = bits.view(source), out.view(target)
    return lambda: np.copyto(y, x, casting="unsafe")


# By title: the module, and what makes a job of it.
PEERS: dict[str, tuple[str, Callable[[Any, Any, Any, str, str], Job]]] = {
    "PyTorch": ("torch", torch_cast),
    "XLA": ("jax", jax_cast),
    "ml_dtypes": ("ml_dtypes", ml_dtypes_cast),
}


def draw(rates: dict[str, dict[str, float]]) -> None:
    matplotlib = harness.optional("matplotlib")
    if not matplotlib:
        return
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dtype"})
    figure = harness.optional("matplotlib.figure").Figure((9, 3.6), layout="constrained")
    axes = figure.subplots()
    names = list(next(iter(rates.values())))
    width = 0.8 / len(names)
    for i, (name, colour) in enumerate(zip(names, COLOURS)):
        places = np.arange(len(rates)) + (i + 0.5) * width - 0.4
        axes.bar(places, [row[name] for row in rates.values()], width, label=name, color=colour)
    axes.set_xticks(range(len(rates)), [cast.replace(" to ", "\nto ") for cast in rates])
    axes.set_ylabel("G elements/s")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(names), frameon=False)
    figure.savefig(harness.DOCS / "casts.svg", metadata={"Date": None, "Creator": None})


def run(docs: bool) -> Iterator[Table]:
    loops = "".join(LOOP.format(source=s, target=t) for s, t in CASTS)
    ours = {
        "dtype": harness.compile_mlir(loops),
        "dtype, host features": harness.compile_mlir(loops, features=harness.host_features()),
    }
    modules = {title: harness.optional(module) for title, (module, _) in PEERS.items()}
    peers = {title: module for title, module in modules.items() if module}
    table = Table("casts", ["G elements/s", *ours, *peers, "dtype / fastest peer"])
    table.notes = [f"{module.__name__} {module.__version__}" for module in peers.values()]

    # Each cast reads what the one before it wrote, starting from these.
    normal = np.random.default_rng(0).standard_normal(SIZE, np.float32)
    rates = {}
    out: Any = None
    for source, target in CASTS:
        bits = harness.aligned(normal.view(np.int32)) if source == "f32" else out
        out = harness.aligned(np.zeros(SIZE, KINDS[target][1]))
        jobs = {title: harness.bind(ours[title][f"{source}_{target}"], bits, out) for title in ours}
        for title, module in peers.items():
            jobs[title] = PEERS[title][1](module, bits, out, KINDS[source][0], KINDS[target][0])
        times = harness.fastest(jobs, rounds=25)
        row = rates[f"{source} to {target}"] = {name: SIZE / t / 1e9 for name, t in times.items()}
        lead = f"{row['dtype'] / max(row[title] for title in peers):.2f}x" if peers else ""
        table.rows.append([f"{source} to {target}", *(f"{r:.2f}" for r in row.values()), lead])
    if docs:
        draw(rates)
    yield table
