"""The settings file gives what the command line would, or a short error."""

import json

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from requant_tb.commands import _design
from requant_tb.commands.check import command


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settings")
    (folder / "a.v").touch()
    return folder


def parsed(*words):
    with command.make_context("check", list(map(str, words))) as ctx:
        fields = {"files", "count", "seed", "jobs", "scheduler", "html"}
        fields |= {"prove", "prove_seconds", "as_json"}
        given = {name: value for name, value in ctx.params.items() if name not in fields}
        return _design.settings(ctx.params["files"], given), ctx.params["count"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_means_what_the_options_mean(folder, encoding):
    lines = ['files = ["a.v"]', 'Top = "m"', 'shift_style = "right"', 'hold = ["min", "max"]']
    lines += ["count = 1e9", "strict = true", 'define = ["A", "B=2"]', 'include = "."']
    lines += ['port = {acc = "x"}', "tie = {mode = 0x1f}", "range = {acc = [-5, 5]}"]
    (folder / "a.toml").write_text("\r\n".join(lines), encoding)
    words = "--top m --shift-style right --hold min,max --count 1000000000 --strict -DA -DB=2"
    words += " --port acc=x --tie mode=31 --range acc=-5..5"
    assert parsed("--settings", folder / "a.toml") == parsed(
        folder / "a.v", "-I", folder, *words.split()
    )


KEYS = st.sampled_from(["top", "tie", "port", "range", "hold", "count", "latency", "strict", "x"])
SCALARS = st.integers() | st.booleans() | st.text("abc=.-01 ", max_size=8)


@given(KEYS, SCALARS | st.lists(SCALARS, max_size=3), st.booleans())
def test_any_value_is_taken_or_refused_without_a_traceback(folder, key, value, in_table):
    text = f"{{acc = {json.dumps(value)}}}" if in_table else json.dumps(value)
    (folder / "b.toml").write_text(f"{key} = {text}")
    try:
        settings, count = parsed(folder / "a.v", "--top=m", "--settings", folder / "b.toml")
    except click.UsageError:
        return
    assert settings.top == "m" and count >= 1 and key != "x"
