"""A rubric's `requires`: the packages that work may use, beyond the grader's own."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence

from grader.errors import CourseError
from grader.text import _, listed


def is_requirement(text: str) -> bool:
    from packaging.requirements import InvalidRequirement, Requirement  # slow to import

    try:
        Requirement(text)
    except InvalidRequirement:
        return False
    return text.isprintable()


def installed_version(requirement: str) -> tuple[str, str | None]:
    """The package's name, and its version here."""
    from importlib import metadata

    from packaging.requirements import Requirement

    name = Requirement(requirement).name
    try:
        return name, metadata.version(name)
    except metadata.PackageNotFoundError:
        return name, None


def require_installed(assignment_id: str, requirements: Sequence[str]) -> None:
    if not (unmet := [text for text in requirements if not _is_met(text)]):
        return
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    # cmd.exe takes a bare `>` for a redirection.
    quoted = (f'"{text}"' if os.name == "nt" else shlex.quote(text) for text in unmet)
    message = _(
        "{id} needs packages that are not installed here: {packages}. Nothing was graded. "
        "Install them with: {command}",
        id=assignment_id,
        packages=listed(unmet),
        command=" ".join([join([sys.executable, "-m", "pip", "install"]), *quoted]),
    )
    raise CourseError(message)


def _is_met(text: str) -> bool:
    from packaging.requirements import Requirement

    requirement = Requirement(text)
    if requirement.marker and not requirement.marker.evaluate():
        return True
    _name, version = installed_version(text)
    return version is not None and requirement.specifier.contains(version, prereleases=True)
