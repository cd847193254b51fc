"""What the commands that work on a gradebook share."""

from __future__ import annotations

import getpass
import os
from pathlib import Path

import click

gradebook_folder = click.argument(
    "folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path)
)
reason_option = click.option("--why", default="", help="The reason, for the audit record.")


def current_user() -> str:
    """The name that goes into the audit record."""
    return os.environ.get("GRADE_USER") or getpass.getuser()
