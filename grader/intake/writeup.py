"""Which of an attempt's files are its write-up. Grading, uploads and markers all go by this.

In any doubt a file counts: a marker passes over it in a moment, and a 0 that nobody read is wrong.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote

from grader.course import Assignment
from grader.errors import Location, SubmissionError
from grader.intake.decoding import decode_text
from grader.intake.handed_out import HandedOut
from grader.intake.lookup import find_file
from grader.intake.names import DOCUMENTS, PICTURES, canonical, suffix_of
from grader.intake.notebooks import SavedCell, saved_cells
from grader.intake.reading import passed_over
from grader.intake.submission import Submission
from grader.text import Text

TYPED = (".md", ".markdown", ".txt", ".rst", ".rmd", ".qmd", ".tex", ".html", ".htm", "")
SAYS_WRITEUP = re.compile("writeup|report|报告")

_ARCHIVES = (".rar", ".7z")  # intake opens only zips
_NEVER = re.compile(r"(licen[cs]e|requirements|makefile|dockerfile)(?![a-z])|\.")
_SELDOM = re.compile(r"(handout|readme)(?![a-z])|[^.]*$|.*\.txt$")
_NOT_PROSE = re.compile(r"^#+ .{0,40}$|<[^<>\n]*>", re.MULTILINE)  # short headings, Colab's badge
_DATA_SET = 50  # more files than this in one folder were not written for a marker


@dataclass(frozen=True)
class ExpectedWriteup:
    """The file that an item asks for. Nothing that is `given` counts as written."""

    file: str
    given: HandedOut
    other_files: tuple[str, ...] = ()  # the write-ups of the assignment's other items


@dataclass(frozen=True)
class Writeup:
    """What a marker reads. `texts` and `documents` have the likeliest file first."""

    texts: dict[str, str]
    documents: dict[str, bytes]
    notebooks: dict[str, list[SavedCell]]  # the student's own text cells, and cells with plots
    pictures: dict[str, bytes]

    @property
    def files(self) -> list[str]:
        return [*self.texts, *self.documents, *self.notebooks, *self.pictures]

    def __bool__(self) -> bool:
        return any(not name.lower().endswith(".svg") for name in self.files)

    @cached_property
    def hash(self) -> str:
        """The key of its marks: the same for the same lines and pictures, under any name."""
        return self._digest(str)

    @cached_property
    def reading(self) -> str:
        """As `hash`, and also the same after an editor has trimmed the ends of the lines."""
        return self._digest(str.rstrip)

    def _digest(self, trimmed: Callable[[str], str]) -> str:
        cells = [cell for notebook in self.notebooks.values() for cell in notebook]
        texts = [*self.texts.values(), *(cell.source for cell in cells if not cell.is_code)]
        attached = [*self.documents.values(), *(p for c in cells for p in c.pictures.values())]
        texts += sorted(hashlib.sha256(content).hexdigest() for content in attached)
        words = "\n".join(trimmed(line) for text in texts for line in text.strip().splitlines())
        return hashlib.sha256(f"{Submission(self.pictures).hash} {words}".encode()).hexdigest()


@lru_cache(maxsize=256)
def expected_writeup(assignment: Assignment, file: str) -> ExpectedWriteup:
    files = dict.fromkeys(item.review.file for item in assignment.rubric.items if item.review)
    return ExpectedWriteup(
        file, HandedOut.of(assignment), tuple(each for each in files if each != file)
    )


def find_writeup(submission: Submission, expected: ExpectedWriteup) -> Writeup:
    """Prose in any form, with the attempt's pictures. A README or a log is the last resort."""
    own = dict(_own_files(submission, expected))
    crowds = Counter(PurePosixPath(name).parent for name in own)
    texts: dict[str, str] = {}
    documents: dict[str, bytes] = {}
    for name in sorted(own, key=lambda name: _rank(name, expected)):
        kind, rank = suffix_of(name), _rank(name, expected)
        if rank > 1 and crowds[PurePosixPath(name).parent] > _DATA_SET:
            continue
        if kind in (*DOCUMENTS, *_ARCHIVES):
            documents[name] = own[name]
        elif kind in TYPED or (rank == 0 and kind not in (".ipynb", *PICTURES)):
            try:
                text = decode_text(own[name], name)
            except SubmissionError:
                if rank < 3:  # a Word file that was renamed, perhaps
                    documents[name] = own[name]
                continue
            if text.strip() and not expected.given.has_text(text) and text not in texts.values():
                texts[name] = text

    sure = [name for name in (*texts, *documents) if _rank(name, expected) < 2]
    said = " ".join(texts.get(name, "") for name in sure or texts)
    mentions = f"{said} {unquote(said)}".lower()

    def is_named(name: str) -> bool:
        return PurePosixPath(name).name.lower() in mentions

    def counts(name: str) -> bool:
        return not sure or _rank(name, expected) < 3 or is_named(name)

    notebooks = {n: prose_cells(own[n], n, expected) for n in own if suffix_of(n) == ".ipynb"}
    return Writeup(
        {name: text for name, text in texts.items() if counts(name)},
        {name: data for name, data in documents.items() if counts(name)},
        {name: cells for name, cells in notebooks.items() if cells},
        {
            name: data
            for name, data in own.items()
            if suffix_of(name) in PICTURES
            and (crowds[PurePosixPath(name).parent] <= _DATA_SET or is_named(name))
        },
    )


def passed_over_writeup(submission: Submission) -> Text | None:
    """Why a file that may be the write-up was not kept, as when a scan is too large."""
    for name, reason in submission.unread.items():
        if suffix_of(name) in (".md", *DOCUMENTS, *PICTURES):
            return SubmissionError(passed_over(reason), Location(name)).describe()
    return None


def _own_files(submission: Submission, expected: ExpectedWriteup) -> Iterator[tuple[str, bytes]]:
    readable = (*TYPED, *DOCUMENTS, *PICTURES, ".ipynb")
    for name in sorted(submission.files, key=_page_order):
        is_wanted = _is_meant(name, expected.file) or (
            (suffix_of(name) in readable or _is_packed_writeup(name))
            and not _NEVER.match(canonical(name))
            and not any(_is_meant(name, other) for other in expected.other_files)
        )
        if (
            is_wanted
            and (data := submission.files[name]).strip()
            and not expected.given.has_file(data)
        ):
            yield name, data


def _is_packed_writeup(name: str) -> bool:
    return suffix_of(name) in _ARCHIVES and bool(SAYS_WRITEUP.search(canonical(name)))


def _page_order(name: str) -> str:
    """`page2.jpg` comes before `page10.jpg`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)


def _rank(name: str, expected: ExpectedWriteup) -> int:
    """0 for the file that was asked for, 1 if its name says write-up, 3 if it seldom is one."""
    if _is_meant(name, expected.file):
        return 0
    if SAYS_WRITEUP.search(canonical(name)):
        return 1
    return 3 if _SELDOM.match(canonical(name)) else 2


@lru_cache(maxsize=4096)
def _is_meant(name: str, file: str) -> bool:
    return find_file(Submission({name: b""}), file) is not None


def prose_cells(data: bytes, name: str, expected: ExpectedWriteup) -> list[SavedCell]:
    """None of them, unless the student wrote more than headings."""

    def added(cell: SavedCell) -> str:
        lines = [] if cell.is_code else cell.source.splitlines()
        return "\n".join(line for line in lines if not expected.given.has_line(line)).strip()

    try:
        cells = saved_cells(data, name)
    except SubmissionError:
        return []
    is_asked_for = _is_meant(name, expected.file) or suffix_of(expected.file) in PICTURES
    if not any(
        re.search(r"\w", _NOT_PROSE.sub("", added(cell)))
        or (cell.pictures and (is_asked_for or not cell.is_code))
        for cell in cells
    ):
        return []
    return [cell for cell in cells if cell.pictures or added(cell)]
