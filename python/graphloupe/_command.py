"""Runs the command line that lies in the package, which does all the work."""

import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

BINARY = Path(__file__).parent / "bin" / ("graphloupe.exe" if sys.platform == "win32" else "graphloupe")


def main() -> int:
    """The `graphloupe` command."""
    if sys.platform != "win32":
        os.execv(BINARY, ["graphloupe", *sys.argv[1:]])
    return subprocess.call([BINARY, *sys.argv[1:]])


def run(arguments: Iterable[str], folder: Path) -> str:
    """What it prints. A graph with errors is still an answer, and anything less raises `ValueError`."""
    done = subprocess.run([BINARY, *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        raise ValueError(done.stderr.strip().removeprefix("error: ") or f"graphloupe ended with {done.returncode}")
    return done.stdout
