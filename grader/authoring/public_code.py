"""Which of a course's Python files students may receive: public checks, and what they import."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path

from grader.course import Assignment
from grader.course.layout import is_hidden
from grader.errors import CourseError
from grader.text import _


def public_code(assignment: Assignment) -> list[Path]:
    """Refuses a public check that imports, however indirectly, anything that holds answers."""
    course = assignment.course
    found = [path for path in assignment.check_files if not is_hidden(path)]
    found += filter(Path.is_file, [assignment.variants.path])
    for path in found:  # grows as imports are followed
        for imported in _imported_files(path, course.folder):
            package, *rest = imported.relative_to(course.folder).parts
            is_open = package == "common" or (package in course.ids and rest[0] != "starter")
            if not is_open or any(is_hidden(Path(part)) for part in rest):
                raise CourseError(
                    _(
                        "{file} goes to students, so it may not import {secret}.",
                        file=path.relative_to(course.root).as_posix(),
                        secret=imported.relative_to(course.root).as_posix(),
                    )
                )
            if imported not in found:
                found.append(imported)
    return sorted(found)


def _imported_files(path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = path.relative_to(root).parts[: -node.level] if node.level else ()
            module = [*package, *filter(None, [node.module])]
            names = [".".join([*module, alias.name]) for alias in node.names]
        else:
            continue
        for parts in (name.split(".") for name in names):
            for stem in (root.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)):
                yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))
