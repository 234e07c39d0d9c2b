"""Puts a page before the user."""

import html
import os
import sys
import tempfile
import webbrowser
from pathlib import Path

HEIGHT = 720


def display(page: str) -> None:
    if _is_in_notebook():
        _draw_inline(page)
    else:
        _open_browser(page)


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _draw_inline(page: str) -> None:
    """The frame holds the whole page, so it needs no port. Its sandbox keeps it away from the notebook."""
    frame = (
        '<iframe title="graphloupe" sandbox="allow-scripts allow-downloads allow-forms allow-modals" '
        f'allow="clipboard-write; fullscreen" style="width: 100%; height: {HEIGHT}px; border: 1px solid #8884; '
        f'box-sizing: border-box" srcdoc="{html.escape(page)}"></iframe>'
    )
    instead = "graphloupe draws here once the notebook is trusted, or the cell is run again."
    sys.modules["IPython"].display.display({"text/html": frame, "text/plain": instead}, raw=True)


def _open_browser(page: str) -> None:
    """The file stays, since the browser reads it after the script has ended."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="graphloupe-", suffix=".html", delete=False) as file:
        file.write(page)
    # With no screen, `webbrowser` would start a text browser in the terminal.
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if has_screen and webbrowser.open(Path(file.name).as_uri()):
        print(f"graphloupe: opened {file.name}", file=sys.stderr)
    else:
        print(
            f"graphloupe: there is no browser here. Copy {file.name} to a machine with one, and open it there; "
            "it needs no network. Or save the graph, run `graphloupe view FILE --no-browser`, and forward its port.",
            file=sys.stderr,
        )
