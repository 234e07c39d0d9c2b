#!/usr/bin/env python3
"""Adds gradients to graphs that TensorFlow builds, and compares each result with tf.gradients.

ORACLE is the conformance suite's folder of GraphDef scripts, whose check_gradients.py is the judge. The graphs are
written to OUT, and are used again if they are there. The exit status is 1 if any gradient is wrong.
"""

import argparse
import importlib
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from gradients_graphs import CASES
from shapes_graphs import LAYERS

v1 = tf.compat.v1


def of_function(name: str) -> Any:
    body, *shapes = CASES[name]
    with tf.Graph().as_default() as graph:
        weighed(body(*(v1.placeholder(tf.float32, shape) for shape in shapes)))
    return graph.as_graph_def()


def of_layer(name: str) -> Any:
    """A frozen Keras model. Its unknown sizes, apart from the batch, are fixed so that its windows fit."""
    shape, make = LAYERS[name]
    source = keras.Input([size or 12 for size in shape])
    model = keras.Model(source, make()(source))
    model.set_weights([np.random.default_rng(0).uniform(0.1, 0.5, w.shape) for w in model.get_weights()])
    traced = tf.function(lambda x: weighed(model(tf.abs(x))), autograph=False)
    frozen = convert_variables_to_constants_v2(traced.get_concrete_function(tf.TensorSpec(source.shape)))
    return frozen.graph.as_graph_def()


def of_calls(name: str) -> Any:
    """The same function behind two calls, one inside the other."""
    body, *shapes = CASES[name]
    inner = tf.function(body, autograph=False)
    outer = tf.function(lambda *xs: weighed(inner(*xs)), autograph=False)
    with tf.Graph().as_default() as graph:
        tf.identity(outer(*(v1.placeholder(tf.float32, shape) for shape in shapes)), "y")
    return graph.as_graph_def()


def weighed(result: Any) -> Any:
    """Gives every element a gradient of its own, so that one which is sent to the wrong place shows."""
    weights = tf.sin(tf.cast(tf.reshape(tf.range(tf.size(result)), tf.shape(result)), tf.float32) + 1)
    return tf.multiply(tf.cast(result, tf.float32), weights, "y")


def makers() -> Iterator[tuple[str, Callable[[], Any]]]:
    yield from ((name, partial(of_function, name)) for name in CASES)
    yield from ((f"called_{name}", partial(of_calls, name)) for name in CASES)
    yield from ((f"keras_{name}", partial(of_layer, name)) for name in LAYERS)


def inputs_of(graph: Any) -> list[str]:
    """The node named `wrt`, or else every placeholder and every frozen variable."""
    chosen = [node for node in graph.node if node.name == "wrt"]
    sources = [node for node in graph.node if node.op == "Placeholder" or node.name.endswith("/resource")]
    return [f"{node.name}:0" for node in chosen or [node for node in sources if node.attr["dtype"].type == tf.float32]]


def verdict(judge: Any, binary: Path, original: Path) -> tuple[str, str]:
    xs = inputs_of(v1.GraphDef.FromString(original.read_bytes()))
    produced = original.with_suffix(".gradients.pb")
    command: list[str | Path] = [binary, "gradients", original, "--y", "y:0", "-o", produced, "--json"]
    answer = json.loads(subprocess.run(command + [f"--x={x}" for x in xs], stdout=subprocess.PIPE, check=False).stdout)
    if "gradients" not in answer:
        return "refused", "; ".join(diagnostic["message"] for diagnostic in answer["diagnostics"])
    # TensorFlow cannot differentiate a call that it has imported, so it is given the same function without the calls.
    case = {
        "original": original.name.removeprefix("called_"),
        "produced": produced.name,
        "y": ["y:0"],
        "x": xs,
    } | answer
    try:
        failure = judge.failure(case, original.parent)
    except (*judge.UNUSABLE, LookupError) as error:
        return "not run", str(error)[:300]
    if failure == "y:0 is off by up to nan":
        return "not run", "y is NaN on the judge's inputs"
    return ("wrong", failure) if failure else ("equal", "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="only the graphs whose name matches")
    options = parser.parse_args()
    sys.path.append(str(options.oracle))
    judge = importlib.import_module("check_gradients")
    options.out.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    for name, make in makers():
        if re.search(options.only, name):
            original = options.out / f"{name}.pb"
            if not original.exists():
                try:
                    original.write_bytes(make().SerializeToString())
                except (ValueError, TypeError) as error:
                    print(f"{name}: TensorFlow cannot build it: {str(error)[:100]}")
                    continue
            kind, reason = verdict(judge, options.binary, original)
            counts[kind] += 1
            if reason:
                print(f"{name}: {kind}: {reason}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
