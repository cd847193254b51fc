"""`--help` and usage errors in the user's language.

A command is written with plain English docstrings and `help=` strings. They are looked up in the
catalogue as the command is loaded, and `scripts/translations.py` lists any that it lacks.
"""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Iterator
from inspect import cleandoc
from typing import Any, TypeVar

import click
from click import core, decorators, exceptions, formatting, parser, termui, types

from grader.text import Text, current_language

AnyCommand = TypeVar("AnyCommand", bound=click.Command)

# A Chinese character, with any punctuation that must not begin a line.
_WIDE = r"[\u3000-\u9fff\uff00-\uffef][，。、；：）]*"


def help_texts(command: click.Command) -> Iterator[str]:
    parts = [command.help, command.short_help, command.epilog]
    parts += [getattr(parameter, "help", None) for parameter in command.params]
    yield from (cleandoc(text) for text in parts if text)
    for subcommand in getattr(command, "commands", {}).values():
        yield from help_texts(subcommand)


def in_current_language(command: AnyCommand) -> AnyCommand:
    if current_language.get() == "en":
        return command
    local: Any = copy.copy(command)
    local.context_class = _ChineseContext
    local._help_option = None  # click keeps it, in the language of its first use
    local.help, local.epilog = _say(command.help), _say(command.epilog)
    local.short_help = _say(command.short_help) or re.split(r"(?<=。)|\n\n", local.help)[0]
    local.params = [copy.copy(parameter) for parameter in command.params]
    for parameter in local.params:
        parameter.help = _say(getattr(parameter, "help", None)) or None
    if isinstance(command, click.Group):
        local.commands = {name: in_current_language(c) for name, c in command.commands.items()}
    result: AnyCommand = local
    return result


def translate_click() -> None:
    """click asks gettext for its own words, which knows neither our catalogue nor `--lang`."""
    for module in (core, decorators, exceptions, formatting, parser, termui, types):
        vars(module)["_"] = lambda source: str(Text(source))
        vars(module)["ngettext"] = lambda one, many, count: str(Text(one if count == 1 else many))


def _say(source: str | None) -> str:
    return str(Text(cleandoc(source))) if source else ""


class _ChineseFormatter(click.HelpFormatter):
    """click breaks lines at spaces and counts characters, but Chinese is unspaced and twice as
    wide. A space after each character mends both, and is taken out again at the end."""

    def write_text(self, text: str) -> None:
        super().write_text(_spaced(text))

    def write_dl(self, rows: Iterable[tuple[str, str]], *layout: int, **named: int) -> None:
        super().write_dl([(term, _spaced(text)) for term, text in rows], *layout, **named)

    def getvalue(self) -> str:
        return re.sub(f"({_WIDE})( *)", lambda m: m[1] + m[2][len(m[1]) :], super().getvalue())


class _ChineseContext(click.Context):
    formatter_class = _ChineseFormatter


def _spaced(text: str) -> str:
    return re.sub(_WIDE, lambda found: found[0] + " " * len(found[0]), text)
