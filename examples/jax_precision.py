#!/usr/bin/env python3
"""Takes a JAX function from f32 to f16 with dtype-opt, and runs both versions in XLA.

Needs jax and jaxlib 0.10, and dtype-opt on the PATH.
"""

import subprocess
import sys
from collections.abc import Callable
from typing import Any

import jax
import jax.extend.backend
import jax.numpy as jnp
import numpy as np


def attention(x: Any, w: Any) -> Any:
    """A layer norm, then attention to earlier tokens, of which the first token has none."""
    centred = x - x.mean(-1, keepdims=True)
    h = centred / jnp.sqrt(x.var(-1, keepdims=True) + 1e-12)
    scores = (h @ w) @ h.T / 8
    earlier = jnp.tril(jnp.ones(scores.shape, bool), -1)
    return jax.nn.softmax(jnp.where(earlier, scores, -1e9)) @ h


def to_generic_text(function: Callable[..., Any], *arguments: Any) -> str:
    """JAX's usual text needs the StableHLO dialect to be parsed. The generic form does not."""
    module: Any = jax.jit(function).lower(*arguments).compiler_ir("stablehlo")
    return str(module.operation.get_asm(print_generic_op_form=True))


def change_type(text: str, options: str) -> str:
    command = ["dtype-opt", "--allow-unregistered-dialect", f"--dtype-change-type={options}"]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def run_in_xla(text: str, *arguments: Any) -> list[Any]:
    backend = jax.extend.backend.get_backend("cpu")
    device = backend.local_devices()[0]
    options = jax.extend.backend.get_compile_options(num_replicas=1, num_partitions=1)
    program = backend.compile_and_load(text, [device], options)
    return [np.asarray(r) for r in program.execute([jax.device_put(a, device) for a in arguments])]


def main() -> int:
    rng = np.random.default_rng(0)
    x, w = rng.normal(0, 400, (32, 64)), rng.normal(0, 0.125, (64, 64))
    singles, halves = ([x.astype(t), w.astype(t)] for t in (np.float32, np.float16))
    text = to_generic_text(attention, *singles)
    [expected] = run_in_xla(text, *singles)

    def error(program: str) -> float:
        [result] = run_in_xla(program, *halves)
        return float(np.abs(result - expected).max() / np.abs(expected).max())

    plain = error(change_type(text, "from=f32 to=f16 keep=none"))
    default = error(change_type(text, "from=f32 to=f16"))
    print(f"error with keep=none: {plain:.1e}\nerror by default:     {default:.1e}")
    return 0 if default < 1e-2 else 1


if __name__ == "__main__":
    sys.exit(main())
