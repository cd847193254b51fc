"""`assignments/ID/given/`: staff's modules and data, which lie over every submission."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.course.sources import files_under
from grader.errors import CourseError
from grader.text import _

MAX_GIVEN_FILES = 20_000


@dataclass(frozen=True)
class Given:
    """`paths` has each file's place in the course, by its name in a submission."""

    paths: Mapping[str, Path] = field(default_factory=dict)

    @cached_property
    def modules(self) -> dict[str, bytes]:
        return {name: self.paths[name].read_bytes() for name in self.paths if name.endswith(".py")}

    @cached_property
    def data(self) -> dict[str, Path]:
        return {name: path for name, path in self.paths.items() if name not in self.modules}

    def contents(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.paths.items()}

    def also_in(self, folder: str) -> Given:
        return Given({**self.paths, **{f"{folder}/{n}": path for n, path in self.paths.items()}})


def load_given(folder: Path, students_own: Collection[str]) -> Given:
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(files_under(folder))}
    place = "/".join(folder.parts[-3:])
    if len(paths) > MAX_GIVEN_FILES:
        message = _(
            "{folder} holds more than {count} files. Pack the data into a few, such as `.npz`.",
            folder=place,
            count=MAX_GIVEN_FILES,
        )
        raise CourseError(message)
    own = {name.casefold() for name in students_own}
    if clashes := [name for name in paths if name.casefold() in own]:
        message = _(
            "{folder} holds `{name}`, which would replace the student's own. A file is either "
            "given, or handed in: in the starter or the rubric's `files`.",
            folder=place,
            name=clashes[0],
        )
        raise CourseError(message)
    return Given(paths)


def code_print(source: bytes) -> str:
    """The same for two copies of a module that differ only in line ends and spacing."""
    return hashlib.sha256(b" ".join(source.split())).hexdigest()[:16]
