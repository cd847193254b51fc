"""A copy of this very grader, with no course in it, for places that cannot fetch one."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import grader
from grader.authoring.release import Files
from grader.course import Assignment
from grader.course.layout import source_files
from grader.course.requirements import installed_version
from grader.platforms.install import COURSE_NEEDS

PACKAGE = Path(grader.__file__).parent
_WITH_ANSWERS = (PACKAGE / "bundled", PACKAGE / "authoring/scaffold")
_README = b"A copy of mlp-grader, without its course. Install it with `pip install .`\n"


def engine_files(assignments: Sequence[Assignment]) -> Files:
    """A project that pip can install and that a workflow can use as an action."""
    code = {
        f"grader/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes()
        for path in source_files(PACKAGE)
        if not any(map(path.is_relative_to, _WITH_ANSWERS))
    }
    required = sorted({text for each in assignments for text in each.rubric.requires})
    # Seeded training differs between releases of a library, so keep those that the course ran on.
    versions = dict(map(installed_version, ["torch", *required]))
    pins = [f"{name}=={found.partition('+')[0]}" for name, found in versions.items() if found]
    return {
        **code,
        **{name: _project_file(name) for name in ("pyproject.toml", "action.yml", "LICENSE")},
        "constraints.txt": _as_lines(pins),
        **({COURSE_NEEDS.name: _as_lines(required)} if required else {}),
        "README.md": _README,
    }


def platform_file(name: str) -> bytes:
    """With Unix line ends even in a Windows checkout, since a shell script needs them."""
    return (PACKAGE / "platforms/files" / name).read_text("utf-8").encode()


def _as_lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _project_file(name: str) -> bytes:
    """A checkout keeps these beside the package, and a wheel in its metadata."""
    installed = metadata.distributions(name="mlp-grader", path=[str(PACKAGE.parent)])
    texts = (found.read_text(f"extra_metadata/{name}") for found in installed)
    return (next(filter(None, texts), None) or (PACKAGE.parent / name).read_text("utf-8")).encode()
