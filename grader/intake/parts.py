"""Which part of an assignment each handed-in file is: its code, answers, a table or the write-up.

A part is known by the name of the file that the assignment expects for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from grader.course import Assignment
from grader.course.placeholders import without_comment
from grader.course.variants import UnknownVariantError, name_in
from grader.intake.bounds import MAX_CODE_BYTES
from grader.intake.contents import contents_of, sha256_of, whole
from grader.intake.handed_file import File, Likeness, kind_of
from grader.intake.lookup import find_file
from grader.intake.main_file import NOTEBOOK, SCRIPT
from grader.intake.names import DOCUMENTS, canonical, fits_pattern, is_code
from grader.intake.submission import Submission
from grader.intake.writeup import SAYS_WRITEUP, TYPED, expected_writeup, prose_cells
from grader.text import LANGUAGES

ANSWERS = "answers.yaml"
_MAYBE_DOCUMENTS = (".pdf", ".txt", ".html", ".htm", ".pptx", "")  # as often a lecture or a log
_NEVER_WORK = re.compile(r"(handout|readme|licen[cs]e|requirements)(?![a-z])")
_INTRODUCTION = re.compile(r'\A(?:\s*+#.*+)*+(?:\s*"""(?s:.*?)"""(?:\s*+#.*+)*+)?')


class Parts:
    """What one assignment expects, as its starter, rubric and checks show it."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        reviews = [item.review for item in assignment.rubric.items if item.review and item.points]
        self.writeups = list(dict.fromkeys(review.file for review in reviews))
        self.patterns = assignment.file_rules.files
        self._given: dict[str, list[File]] = {name: [] for name in self.writeups}
        for language in LANGUAGES:
            for name, data in assignment.starter(language).items():
                if not _NEVER_WORK.match(canonical(name)):
                    part = SCRIPT if name == NOTEBOOK else name
                    self._given.setdefault(part, []).append(File(name, data))

    @cached_property
    def _checks(self) -> str:
        checks = b"".join(path.read_bytes() for path in self.assignment.check_files)
        return checks.decode(errors="replace")

    @cached_property
    def _starters(self) -> dict[str, list[File]]:
        """Of every part. A course need have no starter: the checks say what they read."""
        starters = dict(self._given)
        if self.assignment.graded_names or not (self.patterns or any(map(is_code, starters))):
            starters.setdefault(SCRIPT, [])
        if re.search(r"[(,]\s*answers\s*[,):]", self._checks):
            starters.setdefault(ANSWERS, [])
        for name in re.findall(r"""files\.\w+\(\s*["']([\w/.-]+)["']""", self._checks):
            starters.setdefault(name, [])
        return starters

    @property
    def names(self) -> list[str]:
        return sorted({*self._starters, *self.patterns})

    def sort(self, contents: Mapping[str, bytes], is_attempt: bool = False) -> list[File]:
        """The files, each with its part. An attempt with no other write-up has it in any PDF."""
        files = [File(name, data) for name, data in contents_of(contents).items()]
        free = [file for file in files if not _NEVER_WORK.match(canonical(file.name))]
        reports = [f for f in free if f.is_notebook and not f.code_words and self.has_prose(f)]
        free = [file for file in free if file not in reports]
        for part in sorted(self._starters, key=lambda part: part == SCRIPT):
            for file in free:
                if file.part is None and _is_named(file.name, part):
                    self._assign(file, part)
        # Failing its own name, a part is known by what is in it.
        for part in self._starters:
            if part == SCRIPT or not _holds(files, part):
                for file in free:
                    if file.part is None and self._resembles(file, part, files):
                        self._assign(file, part)
        for file in free:
            pattern = next((each for each in self.patterns if fits_pattern(file.name, each)), None)
            if file.part is None and pattern:
                # A checkpoint is often saved under a new name, and a module is not.
                self._assign(file, pattern if file.is_checkpoint else file.name)
        alone = is_attempt or not any(file.part and file.likeness for file in files)
        for part in [part for part in self.writeups if not _holds(files, part)][:1]:
            for file in (*free, *reports):
                if file.part is None and (file in reports or _is_document(file, alone)):
                    self._assign(file, part)
        return files

    def has_prose(self, file: File) -> bool:
        """Whether it is a notebook whose text cells a marker would read."""
        return file.is_notebook and any(
            prose_cells(whole(file.data), file.name, expected_writeup(self.assignment, name))
            for name in self.writeups
        )

    def starters_for(self, contents: Mapping[str, bytes]) -> list[dict[str, bytes]]:
        """The starters that these files may have come from: the default, and those they name."""
        own = (File(name, contents[name]) for name in contents if name in self._starters)
        starters = self._starters_named_in(own)
        return [{file.name: whole(file.data) for file in each} for each in starters]

    def _starters_named_in(self, files: Iterable[File]) -> list[list[File]]:
        names = {""}
        if self.assignment.variants.exist:
            names.update(name_in(file.text, self.assignment.id) for file in files)
        return [each for name in sorted(names) for each in _filled(self.assignment, name)]

    def is_named_by_checks(self, file: File) -> bool:
        name = re.escape(PurePosixPath(file.name).name)
        return bool(re.search(rf"""["'/]{name}["']""", self._checks))

    def owner(self, file: File) -> Parts:
        """The course's assignment that a file was written for. In any doubt, this one."""
        if not file.traits:
            return self
        own, course = self.traits(file.kind), self.assignment.course
        best, best_fit = self, self._fit(file)
        for other in map(parts_of, course.assignments()):
            fit = other._fit(file)
            if fit > best_fit and fit[0] > 0.5 and file.traits & (other.traits(file.kind) - own):
                best, best_fit = other, fit
        return best

    def traits(self, kind: str) -> frozenset[str]:
        return frozenset().union(*(starter.traits for starter in self._of_kind(kind)))

    def _of_kind(self, kind: str) -> list[File]:
        return [each for group in self._given.values() for each in group if each.kind == kind]

    def _fit(self, file: File) -> tuple[float, int]:
        """The share and the number of a starter's traits that it has."""
        shared = [
            (len(file.traits & starter.traits), len(starter.traits))
            for starter in self._of_kind(file.kind)
        ]
        return max(((count / size, count) for count, size in shared if size), default=(0, 0))

    def _signs(self, part: str) -> frozenset[str]:
        """Words of which work on this part has some, however broken it is."""
        if part == SCRIPT:
            return frozenset(name.casefold() for name in self.assignment.graded_names)
        if kind_of(part) in (".yaml", ".csv"):
            return frozenset().union(*(starter.traits for starter in self._starters.get(part, [])))
        return frozenset()

    def _assign(self, file: File, part: str) -> None:
        file.part = part
        starters = self._starters.get(part, [])
        if starters and self.assignment.variants.exist:
            name = starters[0].name
            given = self._starters_named_in([File(part, file.data)])
            starters = [each for starter in given for each in starter if each.name == name]
        words = without_comment(file.text).split() if len(file.data) <= MAX_CODE_BYTES else []
        if (
            (isinstance(file.data, bytes) and not file.data.strip())
            or any(sha256_of(file.data) == sha256_of(each.data) for each in starters)
            or any(words and words == each.text.split() for each in starters)
            or (_is_notebook_of(file, starters) and not self.has_prose(file))
        ):
            file.likeness = Likeness.BLANK
        elif (signs := self._signs(part)) and signs.isdisjoint(file.code_words):
            file.likeness = Likeness.DOUBTFUL

    def _resembles(self, file: File, part: str, files: list[File]) -> bool:
        signs = self._signs(part)
        if part == SCRIPT:
            if file.kind != ".py" or any(o.refers_to(file) for o in files if o is not file):
                return False
            return not signs or not signs.isdisjoint(file.traits or file.words)
        is_of_kind = file.kind == kind_of(part) or canonical(file.name) == "answers.txt"
        if part == ANSWERS and not signs:
            return is_of_kind
        return is_of_kind and 2 * len(signs & file.words) > len(signs) > 0


@lru_cache(maxsize=256)
def parts_of(assignment: Assignment) -> Parts:
    return Parts(assignment)


@lru_cache(maxsize=64)
def _filled(assignment: Assignment, variant_name: str) -> list[list[File]]:
    """A variant's starter in every language, or nothing if there is no such variant."""
    try:
        variant = assignment.variants.named(variant_name) if variant_name else None
    except UnknownVariantError:
        return []
    starters = (assignment.starter(language, variant) for language in LANGUAGES)
    return [[File(*pair) for pair in starter.items()] for starter in starters]


def _holds(files: list[File], part: str) -> bool:
    return any(file.part == part and file.likeness for file in files)


def _is_notebook_of(file: File, starters: list[File]) -> bool:
    """Whether its code is a starter's. A script's docstring is left out of its notebook."""
    own = _body_of(file.code) if file.is_notebook else []
    return bool(own) and any(own == _starter_body(each.name, whole(each.data)) for each in starters)


def _body_of(code: str | None) -> list[str]:
    return _INTRODUCTION.sub("", code or "", count=1).split()


@lru_cache(maxsize=32)
def _starter_body(name: str, data: bytes) -> list[str]:
    file = File(name, data)
    return _body_of(file.code if file.is_notebook else data.decode(errors="replace"))


def _is_named(name: str, part: str) -> bool:
    if part == SCRIPT:
        return is_code(name) and (
            canonical(name).endswith(".ipynb") or "solution" in canonical(name)
        )
    if f"/{part}".casefold().endswith(f"/{name}".casefold()):
        return True  # a browser sends no folders
    return find_file(Submission({name: b""}), part) is not None


def _is_document(file: File, alone: bool) -> bool:
    if file.kind in _MAYBE_DOCUMENTS:
        return (alone and bool(file.kind)) or bool(SAYS_WRITEUP.search(canonical(file.name)))
    return file.kind in (*TYPED, *DOCUMENTS)
