"""The part of a course that students may have. Only what is listed here gets in."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import polib
import yaml

from grader.authoring.public_code import public_code
from grader.authoring.translations import texts_in_python, texts_in_record
from grader.authoring.tree import write_tree
from grader.course import Assignment, Course
from grader.course.layout import source_files
from grader.errors import CourseError, UserError
from grader.grading import PRACTICE_KEY, Grader
from grader.intake import Submission, read_submission
from grader.result import Result
from grader.samples import Sample
from grader.text import LANGUAGES, Catalogue, Text, _

Files = dict[str, bytes]
"""Contents, by relative path."""


def released_course(assignments: Sequence[Assignment]) -> Files:
    """The lesson, handouts, starters, rubrics, public checks and their translations."""
    course = assignments[0].course
    files = {"assignments/course.yaml": _plain_yaml(course.folder / "course.yaml", released=True)}
    files |= _translations("assignments", texts_in_record(course.outline), course.catalogue)
    copied = list(course.lesson.values())
    for assignment in assignments:
        code = public_code(assignment)
        copied += [*code, *source_files(assignment.folder / "starter")]
        copied += filter(Path.is_file, map(assignment.handout, LANGUAGES))
        files |= under(f"assignments/{assignment.id}/given", assignment.given.contents())
        files[f"rubrics/{assignment.id}.yaml"] = _plain_yaml(assignment.rubric_path)
        texts = [*texts_in_record(assignment.rubric), *texts_in_python(code)]
        texts += assignment.starter_instructions
        files |= _translations(f"assignments/{assignment.id}", texts, assignment.catalogue)
    for path in copied:
        name = path.relative_to(course.root).as_posix()
        if course.folder / os.path.relpath(path.resolve(), course.folder.resolve()) not in copied:
            raise CourseError(_("{file} is a link to a file that is not released.", file=name))
        files[name] = path.read_bytes()
    with Grader(course, own_work=True) as grader:
        for assignment in assignments:
            files |= _frozen(grader, assignment) | frozen_habits(grader, assignment)
    return files


def _frozen(grader: Grader, assignment: Assignment) -> Files:
    """What the public checks' bodies return on the reference and on the wrong samples."""
    from grader.checks.references import FROZEN_FILE, frozen_file

    if "like_reference" not in assignment.body_decorators:
        return {}
    name = f"assignments/{assignment.id}/{FROZEN_FILE}"
    if assignment.course.outline.released:
        return {name: (assignment.folder / FROZEN_FILE).read_bytes()}
    suite = grader.suite(assignment.id)
    recorded = suite.plugin.references.recorded = {}
    reference = Sample(assignment, "right", assignment.reference)
    for failure in failures(grader.grade(assignment.id, reference.submission())):
        raise CourseError(Text.verbatim(failure))
    public = {c.name: recorded[c.name] for c in suite.checks if c.public and c.name in recorded}
    with closing(suite.plugin.references):
        return {name: frozen_file(public, _is_same_for_every_variant(reference))}


def frozen_habits(grader: Grader, assignment: Assignment, with_hidden: bool = False) -> Files:
    """The training mistakes that are none in each check, since the reference does the same."""
    from grader.checks.training.reruns import reference_habits

    path = assignment.habits_path
    name = path.relative_to(assignment.course.root).as_posix()
    if not assignment.reference.is_dir():
        return {name: path.read_bytes()} if path.exists() else {}
    suite = grader.suite(assignment.id)
    variant = suite.plugin.references.variant = assignment.variants.named("")
    suite.plugin.numbers = variant.numbers
    checks = [c for c in suite.checks if c.runs_code and (c.public or with_hidden)]
    habits = reference_habits(suite, checks, PRACTICE_KEY)
    known = {check: sorted(found) for check, found in habits.items() if found is not None}
    return {name: json.dumps(known).encode()} if known else {}


def _is_same_for_every_variant(reference: Sample) -> bool:
    assignment, filled = reference.assignment, reference.submission().files
    if (assignment.course.reference / "variants" / f"{assignment.id}.py").exists():
        return False
    written = read_submission(reference.path, assignment.file_rules).files
    return all(
        filled[name] == written[name] for name in written if name.endswith((".py", ".ipynb"))
    )


def require_working(assignments: Sequence[Assignment], files: Files, course: str = ".") -> None:
    """Run the released checks once, since they may need a file that is not on the list.

    `course` is its folder among the `files`.
    """
    with tempfile.TemporaryDirectory() as folder:
        write_tree(files, Path(folder))
        with Grader(Course(Path(folder, course)), own_work=True) as grader:
            for assignment in assignments:
                reference = assignment.reference
                starter = Submission(assignment.starter("en"))
                work = (
                    read_submission(reference, assignment.file_rules)
                    if reference.is_dir()
                    else starter
                )
                for failure in failures(grader.grade(assignment.id, work)):
                    message = _(
                        "The public checks of {id} do not work without the rest of the course. "
                        "Keep what they need in Python files that they import.\n{reason}",
                        id=assignment.id,
                        reason=failure,
                    )
                    raise CourseError(message)


def failures(result: Result) -> list[str]:
    """Why the grader failed, for whoever has to mend it."""
    feedback = (check.staff_feedback for item in result.items for check in item.checks)
    return list(dict.fromkeys(staff.traceback for staff in feedback if staff and staff.traceback))


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def require_empty(folder: Path) -> None:
    """Whatever is there already would be overwritten, or else published with the rest."""
    if found := sorted(path.name for path in folder.glob("*") if path.name != ".git"):
        message = _(
            "{folder} already holds `{name}`, so nothing was written. Choose a new or empty "
            "folder. In a clone, `git rm -r .` makes room.",
            folder=folder,
            name=found[0],
        )
        raise UserError(message)


def write_new_folder(files: Files, folder: Path) -> None:
    require_empty(folder)
    write_tree(files, folder)


def _plain_yaml(path: Path, **changes: object) -> bytes:
    """Written afresh, to leave out the comments, which are the author's own notes."""
    document = {**yaml.safe_load(path.read_bytes()), **changes}
    return yaml.safe_dump(document, encoding="utf-8", allow_unicode=True, sort_keys=False)


def _translations(folder: str, texts: Iterable[str], catalogue: Catalogue) -> Files:
    """Only those of `texts`: what a hidden check says can give its answer away."""
    files, released = {}, sorted(set(texts))
    for language in LANGUAGES:
        messages, file = catalogue.messages(language), polib.POFile()
        file.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
        file.extend(polib.POEntry(msgid=t, msgstr=messages[t]) for t in released if t in messages)
        if file:
            files[f"{folder}/locale/{language}/released.po"] = str(file).encode()
    return files
