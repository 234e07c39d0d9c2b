"""Turns what users hold into files. JAX and TensorFlow are known by their types, and never imported for that."""

import contextlib
import errno
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ACCEPTED = (
    "a path, a folder, text or bytes; JAX's Traced, Lowered, Compiled or Exported; "
    "a jax.jit or tf.function with its arguments; or a tf.Graph, a GraphDef or a concrete function"
)


class Files:
    """The files of one call, by the names that the command line is given in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, graph: object, arguments: tuple[object, ...] = (), *, is_profiled: bool = False) -> str:
        """A profile names the instructions of the compiled module, so for one, JAX's earlier stages are compiled."""
        graph = _applied(graph, arguments)
        if isinstance(graph, os.PathLike) or isinstance(graph, str) and _is_path(graph):
            return existing(graph)
        name, content = _content(graph, is_profiled)
        while (self.folder / name).exists():
            name = f"earlier_{name}"
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name


@contextlib.contextmanager
def temporary_files() -> Iterator[Files]:
    with tempfile.TemporaryDirectory(prefix="graphloupe-") as folder:
        yield Files(Path(folder))


def existing(path: "str | os.PathLike[str]") -> str:
    whole = os.path.abspath(os.path.expanduser(path))
    if not os.path.exists(whole):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    return whole


def _is_path(text: str) -> bool:
    """Every graph has a brace or an `=`, or several lines."""
    return "\n" not in text and (os.path.exists(text) or not re.search(r"[{=]|^\[|^$", text))


def _is_a(value: object, package: str, *names: str) -> bool:
    return any(kind.__module__.startswith(package) and kind.__name__ in names for kind in type(value).__mro__)


def _applied(graph: Any, arguments: tuple[object, ...]) -> Any:
    """A function's graph for these arguments. Anything else takes none."""
    if type(graph).__module__.startswith("jax") and hasattr(graph, "trace") and callable(graph):
        return graph.trace(*arguments)
    if _is_a(graph, "tensorflow", "PolymorphicFunction") and hasattr(graph, "get_concrete_function"):
        return graph.get_concrete_function(*arguments)
    if arguments:
        raise TypeError(f"only a jax.jit or a tf.function takes arguments, and this is a {type(graph).__name__}")
    return graph


def _content(graph: Any, is_profiled: bool) -> tuple[str, str | bytes]:
    """A file's name, and what is in it."""
    if _is_a(graph, "jax", "Traced"):
        graph = graph.lower()
    if _is_a(graph, "jax", "Lowered") and is_profiled:
        graph = graph.compile()
    if _is_a(graph, "tensorflow", "ConcreteFunction"):
        graph = graph.graph

    if isinstance(graph, str):
        return "graph", graph
    if isinstance(graph, bytes | bytearray | memoryview):
        return "graph", bytes(graph)
    if _is_a(graph, "jax", "Lowered"):
        return _named(graph.as_text(debug_info=True), "mlir")
    if _is_a(graph, "jax", "Exported"):
        return _named(graph.mlir_module(), "mlir")
    if _is_a(graph, "jax", "Compiled") and (text := graph.as_text()):
        return _named(text, "hlo")
    if _is_a(graph, "tensorflow", "Graph"):
        return "graph.pb", _with_stacks(graph).SerializeToString()
    if _is_a(graph, "tensorflow", "GraphDef"):
        return "graph.pb", graph.SerializeToString()
    hint = "; wrap the function in jax.jit or tf.function" if callable(graph) else ""
    raise TypeError(f"a graph is {ACCEPTED}, and this is a {type(graph).__name__}{hint}")


def _named(text: str, extension: str) -> tuple[str, str]:
    name = re.search(r"^(?:HloModule |module @)(\w{1,80})", text, re.MULTILINE)
    return f"{name[1] if name else 'graph'}.{extension}", text


def _with_stacks(graph: Any) -> Any:
    """`as_graph_def` leaves out where each op was made."""
    graph_def = graph.as_graph_def()
    files: dict[str, int] = {}
    for op in graph.get_operations():
        frames = graph_def.debug_info.traces[f"{op.name}@"].file_line_cols
        for file, line, function, _ in op.traceback or ():
            frames.add(file_index=files.setdefault(file, len(files)), line=line, func=function)
    graph_def.debug_info.files.extend(files)
    return graph_def
