"""Shows, checks and measures JAX, XLA and TensorFlow graphs.

    graphloupe.show(jax.jit(step).lower(params, batch))

A `graph` is a path, a folder, text or bytes; JAX's `Traced`, `Lowered`, `Compiled` or `Exported`; a `jax.jit` or a
`tf.function`, followed by its arguments; or a `tf.Graph`, a `GraphDef` or a concrete function.

Another kind of object raises `TypeError`, and a path that leads nowhere `FileNotFoundError`. What holds no graph, and
a profile, a name or a search that does not fit, raise `ValueError`.
"""

import concurrent.futures as _futures
import json as _json
import os as _os
import pathlib as _pathlib

from . import _command, _display, _inputs, _results

__all__ = ["check", "diff", "html", "link", "report", "show"]

_Path = str | _os.PathLike[str]


def show(
    graph: object,
    *arguments: object,
    profile: _Path | None = None,
    earlier: object = None,
    select: str | None = None,
    search: str | None = None,
) -> None:
    """Draws the graph: inline in a notebook, where it adds about 3.5 MB to the saved file, and otherwise in the browser.

    `profile` is the folder that `jax.profiler.trace` wrote, or a profile or buffer assignment. `earlier` is a graph to
    compare with. `select` names a node to open on, and `search` is a query.
    """
    _display.display(_share(["html", "-o", "-"], graph, arguments, profile, earlier, select, search))


def html(
    graph: object,
    path: _Path,
    *arguments: object,
    profile: _Path | None = None,
    earlier: object = None,
    select: str | None = None,
    search: str | None = None,
) -> None:
    """Writes what `show` draws as one file, which opens from disk with no network."""
    page = _share(["html", "-o", "-"], graph, arguments, profile, earlier, select, search)
    _pathlib.Path(path).expanduser().write_text(page, encoding="utf-8", newline="")


def link(
    graph: object,
    *arguments: object,
    profile: _Path | None = None,
    earlier: object = None,
    select: str | None = None,
    search: str | None = None,
    base: str | None = None,
) -> str:
    """A link that carries what `show` draws, to the page that is served at `base`."""
    return _share(["link", *_flags(base=base)], graph, arguments, profile, earlier, select, search).strip()


def check(graph: object, *arguments: object) -> list[_results.Diagnostic]:
    """The graph's errors, warnings and notes, in source order."""
    with _inputs.temporary_files() as files:
        found, text = _in_both_forms(["check", files.add(graph, arguments)], files)
    return _results.Diagnostics(found["diagnostics"], text)


def report(graph: object, *arguments: object, profile: _Path | None = None) -> _results.Report:
    """Where the memory, the FLOPs, the traffic and, with a profile, the time go."""
    with _inputs.temporary_files() as files:
        file = files.add(graph, arguments, is_profiled=profile is not None)
        found, text = _in_both_forms(["report", file, *_with(profile)], files)
    collectives = [_results.made(_results.Collective, it) for it in found["collectives"]]
    times = [_results.made(_results.NodeTime, it) for it in found["times"]]
    return _results.made(_results.Report, found, collectives=collectives, times=times, _text=text)


def diff(earlier: object, later: object) -> _results.Diff:
    """What has changed between two graphs, and what that does to their costs."""
    with _inputs.temporary_files() as files:
        new, old = files.add(later), files.add(earlier)
        found, text = _in_both_forms(["diff", old, new], files)
    return _results.made(_results.Diff, found, _text=text)


def _share(
    command: list[str],
    graph: object,
    arguments: tuple[object, ...],
    profile: _Path | None,
    earlier: object,
    select: str | None,
    search: str | None,
) -> str:
    with _inputs.temporary_files() as files:
        file = files.add(graph, arguments, is_profiled=profile is not None)
        since = None if earlier is None else files.add(earlier, is_profiled=profile is not None)
        flags = _flags(since=since, select=select, search=search)
        return _command.run([*command, file, *_with(profile), *flags], files.folder)


def _in_both_forms(command: list[str], files: _inputs.Files) -> tuple[_results.Fields, str]:
    with _futures.ThreadPoolExecutor() as side_by_side:
        text = side_by_side.submit(_command.run, command, files.folder)
        return _json.loads(_command.run([*command, "--json"], files.folder)), text.result()


def _with(profile: _Path | None) -> list[str]:
    return [] if profile is None else ["--with", _inputs.existing(profile)]


def _flags(**values: str | None) -> list[str]:
    for name, value in values.items():
        if not isinstance(value, str | None):
            raise TypeError(f"`{name}` is a string, and this is a {type(value).__name__}")
    return [f"--{name}={value}" for name, value in values.items() if value is not None]
