"""What the command line's JSON becomes. Each result prints as the command line would print it."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

Fields = dict[str, Any]
Result = TypeVar("Result")
# The verdict and the causes come first, and a notebook has no use for thousands of lines after them.
MAX_DIFF_LINES = 40


def made(kind: type[Result], known: Fields, **more: object) -> Result:
    """Leaves out the fields of the JSON that `kind` does not have."""
    every = known | more
    return kind(**{it.name: every[it.name] for it in fields(kind)})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Label:
    """A place in the source. Lines and columns start at 1."""

    line: int
    column: int
    end_line: int
    end_column: int
    primary: bool
    message: str


@dataclass(frozen=True, repr=False)
class Diagnostic:
    severity: str
    code: str
    message: str
    nodes: list[str]
    labels: list[Label]
    hint: str | None
    fix: Fields | None

    def __repr__(self) -> str:
        places = [f" (line {label.line}, column {label.column})" for label in self.labels if label.primary]
        return f"{self.severity}[{self.code}]: {self.message}{''.join(places[:1])}"


class Diagnostics(list[Diagnostic]):
    def __init__(self, found: list[Fields], text: str) -> None:
        super().__init__(made(Diagnostic, it, labels=[made(Label, label) for label in it["labels"]]) for it in found)
        self._text = text

    def __repr__(self) -> str:
        return self._text.rstrip()


@dataclass(frozen=True)
class Collective:
    graph: str
    name: str
    op: str
    bytes: int | None
    runs: int | None
    axes: list[str]
    scope: str
    line: str | None


@dataclass(frozen=True)
class NodeTime:
    graph: str
    name: str
    microseconds: float
    self_microseconds: float
    flops_per_second: int | None


@dataclass(frozen=True, repr=False)
class Report:
    """What cannot be known is `None`."""

    flops: int | None
    peak_bytes: int | None
    assigned_bytes: int | None
    traffic_bytes: int | None
    uncounted_nodes: int
    devices: int
    per_device: bool
    per_example: bool
    figures: list[Fields]
    memory: dict[str, int]
    collectives: list[Collective]
    times: list[NodeTime]
    unmatched_microseconds: float | None
    _text: str = field(compare=False)

    def __repr__(self) -> str:
        return self._text.rstrip()


@dataclass(frozen=True, repr=False)
class Diff:
    """True if the graphs differ."""

    added: list[Fields]
    removed: list[Fields]
    changed: list[Fields]
    renamed: list[Fields]
    module: list[Fields]
    costs: list[Fields]
    _text: str = field(compare=False)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed or self.module)

    def __repr__(self) -> str:
        *lines, counts = self._text.splitlines()
        rest = ["…"] if len(lines) > MAX_DIFF_LINES else []
        return "\n".join([*lines[:MAX_DIFF_LINES], *rest, counts])
