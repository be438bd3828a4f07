"""Programs from JAX, changed by dtype-opt and run by XLA, agree with the originals."""

# REQUIRES: jax
# RUN: %jax_python %examples/jax_precision.py
# RUN: %jax_python %s %examples

import re
import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

sys.path.insert(0, sys.argv[1])
from jax_precision import change_type, run_in_xla, to_generic_text  # noqa: E402

jax.config.update("jax_enable_x64", True)
TYPES = {"f64": np.float64, "f32": np.float32, "f16": np.float16, "bf16": jnp.bfloat16}
CHANGES = [("f64", "f32", 1e-5), ("f32", "f16", 1e-2), ("f32", "bf16", 5e-2)]


def recurrent(w, xs):
    return lax.scan(lambda h, x: (jnp.tanh(w @ h / 5 + x),) * 2, xs[0], xs)[1]


def pooled(w, x):
    y = lax.conv_general_dilated(x, w, (1, 1), "SAME")
    return lax.reduce_window(y, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")


def masked_loss(x):
    chosen = jax.nn.one_hot(jnp.arange(8), 16, dtype=x.dtype)
    return -jnp.sum(chosen * jax.nn.log_softmax(jnp.where(jnp.arange(16) < 12, x, -1e9)))


# Each with the shapes of its arguments.
PROGRAMS = {
    "loop": (lambda x: lax.fori_loop(0, 8192, lambda i, s: s + abs(x[i]), x[0]), [8192]),
    "scan": (recurrent, [(8, 8), (30, 8)]),
    "scan gradient": (jax.grad(lambda w, x: jnp.sum(recurrent(w, x) ** 2)), [(8, 8), (30, 8)]),
    "sort": (lambda x: jnp.sort(x)[:4] + lax.top_k(x, 4)[0] / 2, [101]),
    "pooling": (pooled, [(4, 3, 3, 3), (1, 3, 8, 8)]),
    "pooling gradient": (
        jax.grad(lambda w, x: jnp.sum(pooled(w, x) ** 2)),
        [(4, 3, 3, 3), (1, 3, 4, 4)],
    ),
    "mask": (masked_loss, [(8, 16)]),
    "variance": (lambda x: jnp.std(x * 400), [100000]),
    "random": (lambda x: x + jax.random.normal(jax.random.key(0), x.shape, x.dtype), [20000]),
    "positions": (lambda x: x + jnp.sin(jnp.arange(4096).astype(x.dtype)), [4096]),
    "segments": (lambda x: jax.ops.segment_sum(x * x, jnp.arange(20000) % 2, 2), [20000]),
    "fft": (lambda x: abs(jnp.fft.fft(x)), [64]),
    "lapack": (lambda a: jnp.linalg.eigvalsh(a + a.T), [(8, 8)]),
}

for name, (function, shapes) in PROGRAMS.items():
    rng = np.random.default_rng(0)
    data = [rng.standard_normal(shape) for shape in shapes]
    for source, target, bound in CHANGES:
        before, after = ([x.astype(TYPES[t]) for x in data] for t in (source, target))
        text = to_generic_text(function, *before)
        changed = change_type(text, f"from={source} to={target}")
        assert not re.search(rf'(dot_general|convolution)".* : \([^)]*x{source}>', changed), name
        [expected], [result] = run_in_xla(text, *before), run_in_xla(changed, *after)
        error = np.abs(result.astype(float) - expected).max() / np.abs(expected).max()
        assert result.dtype == TYPES[target] and error < bound, (name, target, error)
