"""`grade serve`: the class server."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

import click

from grader.cli._gradebook import current_user, say
from grader.cli._options import chosen_course, common_options
from grader.errors import UserError
from grader.text import _

_LIBRARIES = ("fastapi", "uvicorn", "python_multipart")

port_option = click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8000,
    help="0 takes any free port.  [default: 8000]",
)


def require_server() -> None:
    if not all(map(find_spec, _LIBRARIES)):
        message = _(
            'The server is not installed. Run `pip install ".[server]"` in the project\'s folder.'
        )
        raise UserError(message)


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default="grades", type=click.Path(file_okay=False, path_type=Path)
)
@port_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="How many submissions to grade at once.  [default: one for each core]",
)
@common_options
def command(folder: Path, port: int, host: str, jobs: int | None) -> None:
    """Run the class server.

    DIR holds the gradebook, as for `grade batch`. It is ./grades unless you name another.
    """
    require_server()
    from grader.server.running import serve

    serve(chosen_course(folder), folder, host, port, jobs, current_user(), say)
