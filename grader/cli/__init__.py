"""The `grade` command. Each subcommand is a module here that defines `command`."""

from __future__ import annotations

import importlib
import io
import os
import sys
import traceback
from typing import Any

import click

import grader
from grader.cli._help import in_current_language, translate_click
from grader.cli._options import choose_language, common_options
from grader.errors import UserError, machine_error
from grader.text import _

EXIT_POINTS_LOST = 1
EXIT_BAD_INPUT = 2
EXIT_GRADER_FAILED = 3


SECTIONS = {
    _("Students"): "lesson list start submit status progress mark appeal login logout",
    _("Instructors"): "demo batch roster teams term policy adjust review requests "
    "regrade gradebook report export audit doctor",
    _("The class server"): "serve staff token lti",
    _("Course authors"): "new validate release bundle",
}


class _Commands(click.Group):
    """Imports only the subcommand that is run, and gives every error its exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(SECTIONS.values()).split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        # A module called `list` would hide the built-in from this package.
        module = "list_" if cmd_name == "list" else cmd_name
        command: click.Command = importlib.import_module(f"{__name__}.{module}").command
        return in_current_language(command)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        choose_language(args)
        translate_click()
        return super().parse_args(ctx, args)

    def get_help(self, ctx: click.Context) -> str:
        local = in_current_language(self)
        return click.Group.get_help(
            local, local.context_class(local, None, ctx.info_name, **local.context_settings)
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names.split()}
            with formatter.section(str(heading)):
                formatter.write_dl(
                    [(f"{name:9}", c.get_short_help_str(66)) for name, c in commands.items() if c]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            trouble = machine_error(error)
            if isinstance(known := trouble or error, UserError):
                click.echo(_("Error: {message}", message=known.describe()), err=True)
                ctx.exit(EXIT_GRADER_FAILED if trouble else EXIT_BAD_INPUT)
            if isinstance(error, OSError) and error.filename:
                reason = _("{place}: {message}", place=error.filename, message=error.strerror)
                click.echo(_("Error: {message}", message=reason), err=True)
                ctx.exit(EXIT_BAD_INPUT)
            traceback.print_exc()
            click.echo(_("The grader itself failed. This is no fault of the work."), err=True)
            ctx.exit(EXIT_GRADER_FAILED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(grader.__version__, prog_name="grade")
@common_options
def grade() -> None:
    """Grade PyTorch coursework. Begin with `grade list`, then `grade start ID`."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a file or a pipe in a code page that may have no Chinese.
            is_redirected = not stream.isatty() and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if is_redirected else None, errors="replace")
    grade(prog_name="grade")
