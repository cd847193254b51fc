"""Finding one assignment's work among a student's files, which may hold a whole term's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from grader.course import Assignment, FileRules
from grader.errors import SubmissionError
from grader.intake.names import is_code, is_work
from grader.intake.reading import DEFAULT_RULES, assemble
from grader.intake.submission import Submission
from grader.intake.tree import Node, open_download
from grader.text import _, listed

MAX_WRAPPERS = 3


class _Wanted(NamedTuple):
    id: str
    course_ids: Sequence[str] = ()
    rules: FileRules = DEFAULT_RULES


def find_work(nodes: Sequence[Node], assignment: Assignment, *, is_mixed: bool) -> Submission:
    """Unless `is_mixed`, the files are for this assignment whatever their folder is called."""
    with ExitStack() as archives:
        if len(nodes) == 1:
            wanted = _Wanted(assignment.id, assignment.course.ids, assignment.file_rules)
            nodes = [_own_folder(nodes[0], wanted, is_mixed, archives) or nodes[0]]
        entries = (entry for node in nodes for entry in node.entries())
        return assemble(entries, assignment.file_rules)


def work_path(path: Path, assignment_id: str) -> Path:
    """Where in `path` that work lies, for a caller that knows only the assignment's id."""
    with ExitStack() as archives:
        own = _own_folder(open_download(path), _Wanted(assignment_id), False, archives)
    return (own and (own.path or (own.file and own.file.path))) or path


def _own_folder(node: Node, wanted: _Wanted, is_mixed: bool, archives: ExitStack) -> Node | None:
    """The assignment's own folder, where a student keeps one for each."""
    packages = {pattern.partition("/")[0] for pattern in wanted.rules.files}
    for _wrapper in range(MAX_WRAPPERS):
        try:
            children = node.opened(archives, wanted.rules.upload_bytes).children()
            is_release = any(map(_holds_a_course, children))
        except OSError:
            return None  # reading it says why
        if any(child.is_folder and child.name in packages for child in children) and not is_release:
            return None
        has_code = not is_release and any(child.file and is_code(child.name) for child in children)
        parts = [child for child in children if child.is_folder or (child.is_zip and not has_code)]
        own = [part for part in parts if part.stem.lower() == wanted.id.lower()]
        others = [part for part in parts if any(_names(part, id) for id in wanted.course_ids)]
        if own:
            own.sort(key=lambda part: not part.is_folder)
            return None if has_code and not own[0].holds(is_work) else own[0]
        if (others or is_release) and not has_code:
            own = [part for part in others if _names(part, wanted.id)]
            if len(own) == 1:
                return own[0]
            if is_release or (is_mixed and not own):
                message = _(
                    "There is no `{id}` here, only {others}.",
                    id=wanted.id,
                    others=listed(f"`{part.name}`" for part in (others or parts)[:12]),
                )
                raise SubmissionError(message)
        if len(children) != 1:
            break
        node = children[0]
    return None


def _holds_a_course(node: Node) -> bool:
    """The checks in a copy of the released course are nobody's work."""
    return node.name == "assignments" and any(c.name == "course.yaml" for c in node.children())


def _names(node: Node, assignment_id: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(assignment_id)}(?![a-z0-9])", node.stem, re.I))
