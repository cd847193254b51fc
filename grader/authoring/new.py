"""Adds a small, working assignment to a course, for its author to reshape."""

from __future__ import annotations

import re
from pathlib import Path

from grader.authoring.starter import write_new_files
from grader.course import Course
from grader.course.layout import SHARED_PACKAGES, source_files
from grader.course.rubric import ID_PATTERN
from grader.errors import UserError
from grader.text import _

SCAFFOLD = Path(__file__).parent / "scaffold"
RESERVED = (*SHARED_PACKAGES, "locale", "right", "wrong")


def add_assignment(root: Path, assignment_id: str) -> list[Path]:
    """Write the scaffold under `root`, which becomes a course if it is not one yet."""
    if not re.match(ID_PATTERN, assignment_id) or assignment_id in RESERVED:
        message = _(
            "`{id}` cannot be an assignment's id. Use lower-case letters, digits, `-` and `_`, "
            "and none of: {reserved}.",
            id=assignment_id,
            reserved=", ".join(RESERVED),
        )
        raise UserError(message)
    for taken in (f"rubrics/{assignment_id}.yaml", f"assignments/{assignment_id}"):
        if (root / taken).exists():
            raise UserError(_("{file} is already there.", file=root / taken))
    is_course = (root / "assignments" / "course.yaml").exists()
    in_chinese = is_course and "zh" in Course(root).outline.languages
    files = {
        name.replace("ID", assignment_id): path.read_bytes().replace(b"$ID", assignment_id.encode())
        for path in source_files(SCAFFOLD)
        for name in [path.relative_to(SCAFFOLD).as_posix()]
        if in_chinese or "zh" not in re.split(r"[./]", name)
    }
    return [root / name for name, written in write_new_files(files, root).items() if written]
