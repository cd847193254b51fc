"""The `grade` command. Each subcommand is a module here that defines `command`."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys
import traceback
from typing import Any

import click

import grader
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _

EXIT_POINTS_LOST = 1
EXIT_BAD_INPUT = 2
EXIT_GRADER_FAILED = 3


class _Commands(click.Group):
    """Imports only the subcommand that is run, and gives every error its exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = [module.name for module in pkgutil.iter_modules(__path__)]
        return sorted(name.rstrip("_") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(__path__):
            # A trailing underscore keeps a module such as `list_` from hiding a built-in name.
            if module.name.rstrip("_") == cmd_name and not cmd_name.startswith("_"):
                command: click.Command = importlib.import_module(
                    f"{__name__}.{module.name}"
                ).command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except UserError as error:
            click.echo(_("Error: {message}", message=error.describe()), err=True)
            ctx.exit(EXIT_BAD_INPUT)
        except Exception as error:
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
            stream.reconfigure(errors="replace")  # a console may lack a student's characters
    grade(prog_name="grade")
