"""Where a course keeps each of its parts."""

from __future__ import annotations

import ast
import hashlib
import os
import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct

import grader
from grader.course.documents import read_document
from grader.course.given import Given, code_print, load_given
from grader.course.graded_names import (
    body_decorators_in,
    check_modules,
    names_in_starter,
    names_read,
)
from grader.course.lesson import GUIDE_FILE, LESSON_FILE, guide_entries, section_titles
from grader.course.rubric import FileRules, Id, Rubric, load_rubric
from grader.course.sources import digest_of, sources_of
from grader.course.starter_text import instructions, translated
from grader.course.variants import Variant, Variants, marked
from grader.errors import CourseError, UserError
from grader.text import LANGUAGES, Catalogue, Text, _, listed

SHARED_PACKAGES = ("common", "oracles")
"""Code for every assignment's checks. `common` is released to students, `oracles` never."""


class KnowledgePoint(Struct, frozen=True, forbid_unknown_fields=True):
    title: Text
    summary: Text | None = None
    lesson: Id | None = None  # the section that teaches it


class CourseOutline(Struct, frozen=True, forbid_unknown_fields=True):
    """The content of `assignments/course.yaml`."""

    title: Text
    languages: list[Literal["en", "zh"]] = []
    knowledge: dict[Id, KnowledgePoint] = {}
    first: list[Id] = []  # listed ahead of the other assignments, which follow by name
    released: bool = False  # a student's copy, without the hidden checks


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.folder = self.root / "assignments"
        self.reference = self.root / "reference"
        if not (self.folder / "course.yaml").is_file():
            message = _("{folder} is not a course: it has no assignments/course.yaml.", folder=root)
            raise CourseError(message)
        self.catalogue = Catalogue(self.folder / "locale")
        self.outline = read_document(self.folder / "course.yaml", CourseOutline, self.catalogue)
        self._assignments: dict[str, Assignment] = {}

    @cached_property
    def ids(self) -> list[str]:
        found = sorted(path.stem for path in (self.root / "rubrics").glob("*.yaml"))
        return list(dict.fromkeys([*(id for id in self.outline.first if id in found), *found]))

    @cached_property
    def lesson(self) -> dict[str, Path]:
        """The lesson's file for each language, or nothing in a course without one."""
        return _in_each_language(self.folder / LESSON_FILE)

    @cached_property
    def lesson_sections(self) -> dict[str, Text]:
        return section_titles(self.lesson)

    @property
    def is_bundled(self) -> bool:
        return self.root == _bundled_root().resolve()

    def has(self, assignment_id: str, version: str) -> bool:
        return assignment_id in self.ids and self.assignment(assignment_id).version == version

    @property
    def private_folders(self) -> list[Path]:
        """What student code must never read."""
        return [self.folder, self.root / "rubrics", self.reference]

    def require_samples(self) -> None:
        if not self.reference.is_dir():
            message = _(
                "This copy of the course has no sample submissions. Pass `--course DIR`, where "
                "DIR holds reference/, as a checkout of the project does."
            )
            raise UserError(message)

    def assignment(self, assignment_id: str) -> Assignment:
        if assignment_id not in self.ids:
            raise UserError(
                _(
                    "This course has no assignment `{id}`. It has: {ids}.",
                    id=assignment_id,
                    ids=listed(self.ids),
                )
            )
        if assignment_id not in self._assignments:
            self._assignments[assignment_id] = Assignment(self, assignment_id)
        return self._assignments[assignment_id]

    def assignment_at(self, path: Path) -> Assignment:
        return self.assignment(id_named_by(path, self.ids))

    def assignments(self) -> list[Assignment]:
        return [self.assignment(assignment_id) for assignment_id in self.ids]

    def __reduce__(self) -> tuple[object, ...]:
        return Course, (self.root,)


class Assignment:
    def __init__(self, course: Course, assignment_id: str) -> None:
        self.course = course
        self.id = assignment_id
        self.folder = course.folder / assignment_id
        self.rubric_path = course.root / "rubrics" / f"{assignment_id}.yaml"
        self.reference = course.reference / assignment_id  # the full-marks submission
        self.catalogue = Catalogue(self.folder / "locale", course.folder / "locale")
        self.rubric: Rubric = load_rubric(
            self.rubric_path, self.catalogue, course.outline.knowledge
        )

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.id, self.course.root)

    def handout(self, language: str) -> Path:
        return in_language(self.folder / "handout.md", language)

    def starter(self, language: str, variant: Variant | None = None) -> dict[str, bytes]:
        """The starter's files by name. `writeup.zh.md` stands in for `writeup.md` in Chinese."""
        place = f"assignments/{self.id}/starter"
        files = self.variants.fill(self._starters[language], variant, place)
        return marked(files, variant, language)

    @property
    def starter_instructions(self) -> list[str]:
        """What the catalogue translates: the comments and docstrings of files with no stand-in."""
        return [
            text
            for path in self._starter_paths
            if all(in_language(path, language) == path for language in LANGUAGES)
            for text in instructions(path.name, path.read_bytes())
        ]

    @cached_property
    def _starter_paths(self) -> list[Path]:
        paths = source_files(self.folder / "starter")
        return [path for path in paths if Path(path.stem).suffix[1:] not in LANGUAGES]

    @cached_property
    def _starters(self) -> dict[str, dict[str, bytes]]:
        return {
            language: {
                path.relative_to(self.folder / "starter").as_posix(): translated(
                    path.name,
                    in_language(path, language).read_bytes(),
                    self.catalogue.messages(language),
                )
                for path in self._starter_paths
            }
            for language in LANGUAGES
        }

    @property
    def guide_files(self) -> dict[str, Path]:
        return _in_each_language(self.folder / GUIDE_FILE)

    @cached_property
    def marking_guide(self) -> dict[str, Text]:
        """What a good answer covers, by criterion. It is for markers and for studying alone."""
        return guide_entries(self.guide_files)

    @cached_property
    def given(self) -> Given:
        own = ["solution.py", "solution.ipynb", *self.rubric.files, *self.starter("en")]
        return load_given(self.folder / "given", own)

    @cached_property
    def file_rules(self) -> FileRules:
        given = self.given
        prints = {name: code_print(source) for name, source in given.modules.items()}
        return FileRules(
            tuple(self.rubric.files),
            self.rubric.limits.file_mb,
            dict.fromkeys(given.data, "") | prints,
            sum(path.stat().st_size for path in given.paths.values()),
        )

    def is_handed_out(self, path: Path) -> bool:
        """Whether a file in its folder is for students' code, and so no part of the checks."""
        return any(path.is_relative_to(self.folder / name) for name in ("starter", "given"))

    @property
    def check_files(self) -> list[Path]:
        """Public checks first. Hidden ones have `hidden` in their names."""
        return sorted(self.folder.glob("test_*.py"), key=lambda path: (is_hidden(path), path))

    @cached_property
    def check_modules(self) -> list[ast.Module]:
        return check_modules(self.check_files, self.course.folder)

    @cached_property
    def body_decorators(self) -> frozenset[str]:
        """Which of `inside` and `like_reference` its checks use."""
        return body_decorators_in(self.check_modules)

    @cached_property
    def graded_names(self) -> frozenset[str]:
        """What the checks read from the code. The starter stands in for unreleased checks."""
        read = names_read(self.check_modules)
        return frozenset(read | names_in_starter(self.starter("en")))

    @property
    def habits_path(self) -> Path:
        """In a copy of the course without reference/: what the reference does in training."""
        return self.rubric_path.with_suffix(".habits.json")

    @cached_property
    def sources(self) -> list[Path]:
        """Every file that can decide a result. Checks may read no other file of the course."""
        sources = [self.rubric_path, *sources_of(self.folder)]
        code = (path.read_bytes() for path in sources if path.suffix == ".py")
        is_mentioned = any(b"like_reference" in text for text in code)  # quicker than parsing
        if is_mentioned and "like_reference" in self.body_decorators:
            for folder in (self.reference, self.course.reference / "wrong" / self.id):
                # `grade submit` leaves its report in the folder that it grades.
                sources += [p for p in source_files(folder) if p.parent.name != "feedback"]
            sources += self.course.reference.glob(f"variants/{self.id}.py")
        return sources

    @cached_property
    def version(self) -> str:
        """A hash of the sources and of the engine's version."""
        digest = digest_of(self.sources, self.course.root)
        return hashlib.sha256(f"{grader.__version__} {digest}".encode()).hexdigest()[:16]

    def __reduce__(self) -> tuple[object, ...]:
        return Assignment, (self.course, self.id)


def load_course(root: Path | None = None) -> Course:
    """The course in `root`, or else the bundled one."""
    return Course(_bundled_root() if root is None else root)


def _bundled_root() -> Path:
    package, here = Path(grader.__file__).parent, Path.cwd()
    # A wheel carries the course inside the package, and a checkout alongside it. Only the grader
    # that is released to a class has neither, and runs the checks that it finds around it.
    places = (package / "bundled", package.parent, here, *here.parents)
    return next((p for p in places if (p / "assignments/course.yaml").is_file()), here)


def id_named_by(path: Path, ids: list[str]) -> str:
    """The assignment that a path is named after: `hw05`, `HW05-final.zip` or `hw05/mine`."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link's own name counts)
    for name in (path.name, path.parent.name):
        found = [
            id
            for id in ids
            if re.search(rf"(?<![a-z0-9]){re.escape(id)}(?![a-z0-9])", name, re.IGNORECASE)
        ]
        if name in found or len(found) == 1:
            return name if name in found else found[0]
        if found:
            break
    raise UserError(
        _(
            "The name `{name}` does not say which assignment this is. "
            "Add `--assignment ID`, with one of: {ids}.",
            name=path.name,
            ids=listed(ids),
        )
    )


def is_hidden(check_file: Path) -> bool:
    return "hidden" in check_file.name.lower()


def in_language(path: Path, language: str) -> Path:
    translated = path.with_suffix(f".{language}{path.suffix}")
    return translated if translated.is_file() else path


def _in_each_language(path: Path) -> dict[str, Path]:
    return {language: in_language(path, language) for language in LANGUAGES if path.is_file()}


def source_files(folder: Path) -> list[Path]:
    """Every file under `folder` but caches and dot files, in a fixed order."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(
            part == "__pycache__" or part.startswith(".") for part in path.relative_to(folder).parts
        )
    )
