"""Gives the installed package each kind of TensorFlow object, and checks that all give the same graph.

Usage: python scripts/measure/tensorflow_objects.py, where the wheel and TensorFlow are installed.
"""

from typing import Any

import tensorflow as tf

import graphloupe

FLOPS = 2 * 4 * 8 * 16


def layer(x: Any) -> Any:
    with tf.name_scope("dense"):
        return tf.nn.relu(x @ tf.ones([8, 16]))


def main() -> None:
    function, spec = tf.function(layer, autograph=False), tf.TensorSpec([4, 8])
    concrete = function.get_concrete_function(spec)
    kinds = {
        "tf.function": (function, spec),
        "concrete function": (concrete,),
        "tf.Graph": (concrete.graph,),
        "GraphDef": (concrete.graph.as_graph_def(),),
    }
    for kind, given in kinds.items():
        report = graphloupe.report(*given)
        has_lines = "tensorflow_objects.py:" in repr(report)
        print(f"{kind}: {report.flops} FLOPs, {len(graphloupe.check(*given))} diagnostics, Python lines: {has_lines}")
        assert report.flops == FLOPS and has_lines == (kind != "GraphDef")


if __name__ == "__main__":
    main()
