"""The options that describe a user's design, and the settings file that can hold them."""

import json
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from requant_tb.commands import _options
from requant_tb.shifts import STYLES

if TYPE_CHECKING:
    from requant_tb.check import Settings

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PARAMETERS = ("bias", "multiplier", "shift", "zero_point", "min", "max", "relu")


def _pairs(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if param.name == "defines":
            value = value if equals else "1"
        elif not (key and value):
            raise click.BadParameter(f"{text!r} is not like {param.metavar}")
        found[key.lower() if param.name == "ports" else key] = value
    try:
        return {k: int(v, 0) for k, v in found.items()} if param.name == "ties" else found
    except ValueError:
        raise click.BadParameter("give a whole number, like 5, -1, 0x1f or 0b10") from None


def _roles(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    allowed = ("acc",) * (param.name == "held") + PARAMETERS
    roles = tuple(text.lower().replace(",", " ").split())
    roles = () if roles == ("none",) else allowed if roles == ("all",) else roles
    if unknown := set(roles) - set(allowed):
        raise click.BadParameter(
            f"{min(unknown)!r}: give all, none, or some of {','.join(allowed)}"
        )
    return roles


def _load(ctx: click.Context, param: click.Parameter, path: Path | None) -> None:
    """Keys are the options' names. The command line overrides a value, and adds to a table."""
    if path is None:
        return
    known = {max(each.opts, key=len).lstrip("-"): each for each in ctx.command.params}
    del known["settings"]
    try:
        data = path.read_bytes()
        saved = tomllib.loads(data.decode(json.detect_encoding(data)))
    except ValueError as error:
        raise click.BadParameter(f"{path}: {error}") from None
    ctx.default_map = {}
    for key, value in saved.items():
        if not (target := known.get(key.lower().replace("_", "-"))):
            raise click.BadParameter(f"{path}: {key!r} is not one of {', '.join(known)}")
        if isinstance(value, dict):
            value = [f"{name}={_text(each, '..')}" for name, each in value.items()]
        many = target.multiple or target.nargs < 0
        texts = value if many and isinstance(value, list) else [value]
        texts = [_text(each, ",") for each in texts]
        if isinstance(target.type, click.Path):
            texts = [str(path.parent / each) for each in texts]
        if target.multiple:
            ctx.meta[f"saved {target.name}"] = target.process_value(ctx, texts)
        else:
            ctx.default_map[str(target.name)] = texts if many else texts[0]


def _text(value: object, between: str) -> str:
    if isinstance(value, list):
        return between.join(map(str, value))
    return str(int(value) if isinstance(value, bool) else value)


def _table(*names: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(*names, multiple=True, metavar=metavar, callback=_pairs, help=help)


_OPTIONS: list[Callable[[Any], Any]] = [
    click.option("--top", metavar="NAME", help="The module to check."),
    _table(
        "--port",
        "ports",
        metavar="ROLE=NAME",
        help="Give a port its role. With the NAME none, no port has it.",
    ),
    _table("--tie", "ties", metavar="NAME=VALUE", help="Hold an input at a constant."),
    _table("--param", "params", metavar="NAME=VALUE", help="Set a parameter of the module."),
    _table("--define", "-D", "defines", metavar="NAME[=VALUE]", help="Define a macro."),
    click.option(
        "--include",
        "-I",
        "includes",
        multiple=True,
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Look here for included files and missing modules.",
    ),
    _options.ranges,
    click.option(
        "--shift-style",
        type=click.Choice(list(STYLES), case_sensitive=False),
        help="A positive shift goes left, goes right, or is the total right shift with the 31.",
    ),
    click.option(
        "--reset-active",
        type=click.Choice(["high", "low"], case_sensitive=False),
        help="The reset's polarity.  [default: from its name]",
    ),
    click.option(
        "--latency", type=click.IntRange(0, 4000), help="With no valid.  [default: measured]"
    ),
    click.option(
        "--hold",
        "held",
        metavar="ROLES",
        callback=_roles,
        help="Change these only when it is empty: a list, all or none.  [default: measured]",
    ),
    click.option(
        "--setup",
        type=click.IntRange(0, 255),
        default=0,
        help="Clocks from a change of held operands to the next beat.",
    ),
    click.option("--lanes", type=click.IntRange(1), help="[default: from the widths]"),
    click.option(
        "--shared",
        metavar="ROLES",
        callback=_roles,
        help="These have one value for all lanes.  [default: from the widths]",
    ),
    click.option(
        "--settings",
        type=FILE,
        is_eager=True,
        expose_value=False,
        callback=_load,
        help="Take options from this TOML file.",
    ),
]


def options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def settings(files: Sequence[Path], given: dict[str, Any], **more: Any) -> "Settings":
    """`given` holds the values of `options`. `more` may set rounding, dtype and strict."""
    from requant_tb.check import Settings

    if not files or not given["top"]:
        raise click.UsageError("give the design's files, and its module with --top NAME")
    values, meta = dict(given), click.get_current_context().meta
    for name, value in given.items():
        if saved := meta.get(f"saved {name}"):
            values[name] = saved | value if isinstance(value, dict) else value + saved
    return Settings(tuple(files), **values, **more)
