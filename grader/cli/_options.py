"""The options that every command takes, before or after its name: `--course` and `--lang`."""

from __future__ import annotations

import locale
import os
import shlex
import subprocess
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grader.errors import UserError
from grader.text import LANGUAGES, _, current_language

if TYPE_CHECKING:
    from grader.course import Course

Command = TypeVar("Command", bound=Callable[..., Any])


def common_options(command: Command) -> Command:
    """Add `--course`, read with `chosen_course()`, and `--lang`, which sets `current_language`."""
    course = click.option(
        "--course",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        expose_value=False,
        callback=_remember_course,
        help="Use the course in this folder, not the bundled one.  [env: GRADE_COURSE]",
    )
    language = click.option(
        "--lang",
        type=click.Choice(LANGUAGES),
        expose_value=False,
        is_eager=True,
        callback=_set_language,
        help="The language of messages and reports.  [default: from your locale]",
    )
    return course(language(command))


def choose_language(arguments: list[str]) -> None:
    """Before parsing, since help and usage errors come before `--lang` has been read."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    named = [value for name, value in pairwise(words) if name == "--lang" and value in LANGUAGES]
    current_language.set(named[-1] if named else _locale_language())


def chosen_course(gradebook: Path | None = None) -> Course:
    """The named course, or else the bundled one, unless another is plainly meant.

    Two courses may both have an `hw01`, and the wrong one's checks would give everybody 0.
    """
    from grader.course import load_course

    if root := _named_course_root():
        return load_course(root)
    course = load_course()
    if gradebook and (others := _other_courses(gradebook, course)):
        message = _(
            "{folder} is graded with the course “{title}”. Name its folder with `--course`.",
            folder=gradebook,
            title=min(others),
        )
        raise UserError(message)
    # Its checks would run unconfined, so a course that merely lies here is never taken unasked.
    here = authored_course_root()
    if here and _is_other(local := load_course(here), course, for_a_class=bool(gradebook)):
        message = _(
            "This folder holds the course “{title}”. Add `--course .` to use it. "
            "For the bundled course, run this in another folder.",
            title=local.outline.title,
        )
        raise UserError(message)
    return course


def authored_course_root() -> Path | None:
    """Authors' commands also take the current folder for the course, if it is one."""
    return _named_course_root() or (Path() if Path("assignments/course.yaml").exists() else None)


def command_line(*words: str) -> str:
    """A `grade` command to suggest, on the course that this one was given."""
    course = click.get_current_context().meta.get("course")
    parts = ["grade", *words, *(["--course", str(course)] if course else [])]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)


def _named_course_root() -> Path | None:
    root = click.get_current_context().meta.get("course") or os.environ.get("GRADE_COURSE")
    return Path(root) if root else None


def _is_other(local: Course, bundled: Course, *, for_a_class: bool) -> bool:
    """An edited copy may keep the title. Only a class's grades are worth the time to compare."""
    if local.outline.title.source != bundled.outline.title.source:
        return True
    if not for_a_class or local.is_bundled or local.outline.released:
        return False
    return not all(bundled.has(each.id, each.version) for each in local.assignments())


def _other_courses(folder: Path, bundled: Course) -> set[str]:
    from grader.gradebook.book import FILE_NAME, Gradebook

    if not (folder / FILE_NAME).is_file():
        return set()
    with Gradebook(folder) as book:
        return book.versions.other_courses(bundled)


def _remember_course(ctx: click.Context, _option: click.Parameter, root: Path | None) -> None:
    if root:
        ctx.meta["course"] = root


def _set_language(_ctx: click.Context, _option: click.Parameter, language: str | None) -> None:
    if language:
        current_language.set(language)


def _locale_language() -> str:
    variables = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, variables), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"
