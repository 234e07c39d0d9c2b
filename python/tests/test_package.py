"""The installed wheel, on real JAX objects. `make python-test` runs these."""

import base64
import json
import os
import re
import subprocess
import sys
import zlib
from pathlib import Path

import jax
import jax.numpy as jnp
import pytest
from jax import export

import graphloupe

BROKEN = "ENTRY e {\n  x = f32[] parameter(0)\n  ROOT y = f32[] negate(z)\n}"
X = jnp.ones((8, 8))
FLOPS = 3 * 2 * 8**3


@jax.jit
def step(x):
    with jax.named_scope("layers"):
        return jax.lax.scan(lambda h, _: (jnp.tanh(h @ x), None), x, length=3)[0]


def unpacked(text):
    header, source = zlib.decompress(base64.urlsafe_b64decode(re.findall(r"#v1\.([\w-]+)", text)[-1] + "==")).split(
        b"\n", 1
    )
    return json.loads(header), source.decode()


def python(code, **environment):
    variables = {
        name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    }
    return subprocess.run(
        [sys.executable, "-c", code], env=variables | environment, capture_output=True, text=True, check=True
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: (step, X),
        lambda: (step.trace(X),),
        lambda: (step.lower(X),),
        lambda: (step.lower(X).compile(),),
        lambda: (export.export(step)(X),),
    ],
)
def test_every_stage_of_jax_has_its_flops_its_scopes_and_its_python_lines(make):
    report = graphloupe.report(*make())
    assert report.flops == FLOPS
    assert "layers" in repr(report) and "test_package.py:" in repr(report)
    assert not [it for it in graphloupe.check(*make()) if it.severity == "error"]


def test_a_path_text_and_bytes_give_the_same_diagnostics(tmp_path):
    path = tmp_path / "-a b.hlo"
    path.write_text(BROKEN)
    found = graphloupe.check(BROKEN)
    assert [graphloupe.check(it) for it in (path, str(path), BROKEN.encode())] == [found] * 3
    assert (found[0].code, found[0].nodes, found[0].labels[0].line) == ("undefined-name", ["y"], 3)
    assert "ROOT y = f32[] negate(z)" in repr(found) and "line 3" in repr(found[0])


def test_a_profiles_folder_gives_times_and_opens_alone(tmp_path):
    step(X).block_until_ready()
    with jax.profiler.trace(tmp_path):
        step(X).block_until_ready()
    times = graphloupe.report(step, X, profile=tmp_path).times
    assert times[0].microseconds > 0 and graphloupe.report(tmp_path).times == times


def test_diff_is_true_if_the_graphs_differ():
    small, large = step.lower(X), step.lower(jnp.ones((16, 16)))
    changes = graphloupe.diff(small, large)
    assert changes and not graphloupe.diff(small, small)
    assert {"name": "flops", "old": FLOPS, "new": 8 * FLOPS, "basis": ["exact", "exact"]} in changes.costs
    assert repr(changes).startswith("Peak memory")


def test_a_link_and_a_file_carry_the_view_and_the_earlier_graph(tmp_path):
    view = {"earlier": BROKEN.replace("(z)", "(x)"), "select": "y", "search": "-op:parameter"}
    link = graphloupe.link(BROKEN, base="example.org/loupe/", **view)
    header, source = unpacked(link)
    assert link.startswith("https://example.org/loupe/#") and source == BROKEN
    assert (header["place"]["selection"]["node"][0], header["place"]["lens"]["query"]) == ("y", "-op:parameter")
    assert "negate(x)" in header["baseline"]["text"]
    graphloupe.html(BROKEN, tmp_path / "one.html", **view)
    assert unpacked((tmp_path / "one.html").read_text()) == (header, source)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: graphloupe.check(3), TypeError, "a path, a folder, text or bytes"),
        (lambda: graphloupe.check(X), TypeError, "a path, a folder, text or bytes"),
        (lambda: graphloupe.show(lambda x: x, X), TypeError, "jax.jit"),
        (lambda: graphloupe.check("no/such.hlo"), FileNotFoundError, "no/such.hlo"),
        (lambda: graphloupe.report(b"\0\1\2"), ValueError, "error"),
        (lambda: graphloupe.link(BROKEN, select="yy"), ValueError, "no node is named `yy`"),
        (lambda: graphloupe.link(BROKEN, search="bytes:>lots"), ValueError, "lots"),
    ],
)
def test_a_wrong_argument_says_what_is_wrong(call, kind, words):
    with pytest.raises(kind, match=re.escape(words)):
        call()


def test_a_script_opens_the_browser_or_says_what_to_do_and_imports_no_framework(tmp_path):
    code = f"import sys, graphloupe; graphloupe.show({BROKEN!r}); assert not {{'jax', 'tensorflow'}} & set(sys.modules)"
    assert "there is no browser here" in python(code, TMPDIR=str(tmp_path)).stderr
    opened = python(code, TMPDIR=str(tmp_path), BROWSER="echo").stdout
    assert unpacked(Path(opened.strip().removeprefix("file://")).read_text())[1] == BROKEN


def test_the_command_is_installed():
    command = Path(graphloupe.__file__).parents[1] / "bin" / "graphloupe"
    assert (
        subprocess.run([command, "check", "-"], input=BROKEN, capture_output=True, text=True, check=False).returncode
        == 1
    )
