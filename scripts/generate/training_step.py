"""Writes a small model's training step as the tests open it: lowered, compiled, sharded, assigned and profiled.

Usage: python scripts/generate/training_step.py tests/programs
"""

import gzip
import sys
import tempfile
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

WIDTH, TOKENS, LAYERS = 32, 128, 3


class Layer(nn.Module):  # type: ignore[misc]
    @nn.compact  # type: ignore[untyped-decorator]
    def __call__(self, x: jax.Array, _: None) -> tuple[jax.Array, None]:
        keys = nn.Dense(WIDTH, use_bias=False, name="keys")(x)
        weights = jax.nn.softmax(x @ keys.swapaxes(1, 2))
        hidden = nn.tanh(nn.Dense(4 * WIDTH, name="up")(x + weights @ x))
        return x + nn.Dense(WIDTH, name="down")(hidden), None


class Tower(nn.Module):  # type: ignore[misc]
    remat: bool

    @nn.compact  # type: ignore[untyped-decorator]
    def __call__(self, x: jax.Array) -> jax.Array:
        layer = nn.remat(Layer, prevent_cse=False) if self.remat else Layer
        layers = nn.scan(layer, variable_axes={"params": 0}, split_rngs={"params": True}, length=LAYERS)
        return nn.Dense(1, name="head")(layers(name="layers")(x, None)[0])


def lowered(remat: bool, specs: dict[str, P] | None = None) -> tuple[Any, Any]:
    """The step and its arguments. `specs` shards the kernels that it names, and then the batch is sharded too."""
    model, optimizer = Tower(remat), optax.adam(1e-3)
    batch = jnp.ones((4, TOKENS, WIDTH))
    params = model.init(jax.random.key(0), batch)
    if specs:
        mesh = jax.make_mesh((2, 2), ("data", "model"), axis_types=(AxisType.Auto,) * 2)

        def placed(path: Any, leaf: jax.Array) -> Any:
            spec = specs.get(path[-2].key, P()) if path[-1].key == "kernel" else P()
            return jax.device_put(leaf, NamedSharding(mesh, spec))

        params, batch = jax.tree.map_with_path(placed, params), jax.device_put(batch, NamedSharding(mesh, P("data")))

    def step(params: Any, state: Any, batch: jax.Array) -> Any:
        gradients = jax.grad(lambda params: jnp.square(model.apply(params, batch)).mean())(params)
        updates, state = optimizer.update(gradients, state)
        return optax.apply_updates(params, updates), state

    arguments = params, optimizer.init(params), batch
    return jax.jit(step).lower(*arguments), arguments


def main() -> None:
    output = Path(sys.argv[1])
    output.mkdir(exist_ok=True)
    jax.config.update("jax_num_cpu_devices", 4)
    jax.config.update("jax_hlo_source_file_canonicalization_regex", r"^.*/(?=site-packages/)|^(?!.*site-packages).*/")

    def keep(name: str, content: str | bytes) -> None:
        (output / f"{name}.gz").write_bytes(
            gzip.compress(content.encode() if isinstance(content, str) else content, mtime=0)
        )

    step, _ = lowered(remat=True)
    keep("remat.lowered.hlo", step.as_text("hlo", debug_info=True))
    keep("remat.mlir", step.as_text(debug_info=True))
    for name, down in [("sharded_well", P(None, "model", None)), ("sharded_badly", P(None, None, "model"))]:
        step, _ = lowered(remat=False, specs={"up": P(None, None, "model"), "down": down})
        keep(f"{name}.hlo", step.compile().as_text())

    step, arguments = lowered(remat=False)
    with tempfile.TemporaryDirectory() as folder:
        compiled = step.compile({"xla_dump_to": folder, "xla_dump_hlo_as_text": True, "xla_dump_hlo_as_proto": True})
        options = jax.profiler.ProfileOptions()
        options.python_tracer_level = 0
        with jax.profiler.trace(folder, create_perfetto_trace=True, profiler_options=options):
            jax.block_until_ready(compiled(*arguments))
        found = {
            "step.hlo": "*after_optimizations.txt",
            "step.hlo.pb": "*after_optimizations.hlo.pb",
            "step-buffer-assignment.txt": "*-buffer-assignment.txt",
            "host.xplane.pb": "*.xplane.pb",
        }
        for name, pattern in found.items():
            keep(name, next(Path(folder).rglob(pattern)).read_bytes())
        keep("perfetto_trace.json", gzip.decompress(next(Path(folder).rglob("perfetto_trace.json.gz")).read_bytes()))


if __name__ == "__main__":
    main()
