"""A course's sample submissions: whole folders, or edits of the reference.

`reference/wrong/hw05/missing-zero-grad.diff` might read:

    score: 60

    --- solution.py
    -        optimiser.zero_grad()
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NoReturn

from grader.course import Assignment, Variant
from grader.course.placeholders import without_comment
from grader.course.variants import marked
from grader.errors import CourseError, Location
from grader.intake import Submission, read_submission
from grader.text import Text, _

Kind = Literal["right", "wrong", "starter"]


@dataclass(frozen=True)
class Sample:
    """Work whose result is known. It is read from disk when its score or files are asked for."""

    assignment: Assignment
    kind: Kind
    path: Path  # its folder, or its `.diff` less the suffix

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def mistake(self) -> str | None:
        """A wrong sample is named after its mistake: `missing-zero-grad.notebook`."""
        return self.name.partition(".")[0] if self.kind == "wrong" else None

    @property
    def diff(self) -> Path | None:
        path = self.path.with_name(f"{self.name}.diff")
        return path if self.kind != "starter" and path.is_file() else None

    @property
    def place(self) -> str:
        return (self.diff or self.path).relative_to(self.assignment.course.root).as_posix()

    @property
    def score(self) -> float | None:
        """The automatic points that it should get on the practice draw, if it says."""
        return self._edits().score

    @property
    def follows_variants(self) -> bool:
        return self.assignment.variants.exist and self._edits().follows_variants

    def submission(self, variant: Variant | None = None) -> Submission:
        """The work as someone who was given this variant would have handed it in."""
        assignment, variants = self.assignment, self.assignment.variants
        work = read_submission(
            self.path if self.path.is_dir() else assignment.reference, assignment.file_rules
        )
        if self.diff:
            work = Submission(self._edits().apply(dict(work.files)))
        variant = variant or variants.default
        if not (variant.name or self._edits().derives):
            return replace(work, files=variants.fill(work.files, None, self.place))
        helpers = variants.load(assignment.course.reference / "variants" / f"{assignment.id}.py")
        files = variants.fill(work.files, variant, self.place, helpers)
        if "derive" in helpers and self.kind != "starter":
            derived = helpers["derive"](dict(files), variant.numbers)
            files |= {name: text.encode() for name, text in derived.items() if name in files}
        return replace(work, files=marked(files, variant, "en") if variant.name else files)

    def _edits(self) -> Edits:
        text = self.diff.read_text("utf-8-sig", errors="replace") if self.diff else ""
        return Edits(text, self.place)


def samples_of(assignment: Assignment, *kinds: Kind) -> list[Sample]:
    """Those of these kinds, or else all. The reference is the first right one."""

    def listed_under(kind: Kind) -> Iterator[Sample]:
        paths = assignment.course.reference.glob(f"{kind}/{assignment.id}/[!.]*")
        found = {
            path if path.is_dir() else path.with_suffix("")
            for path in paths
            if path.is_dir() or path.suffix == ".diff"
        }
        return (Sample(assignment, kind, path) for path in sorted(found))

    samples = [
        Sample(assignment, "right", assignment.reference),
        *listed_under("right"),
        *listed_under("wrong"),
        Sample(assignment, "starter", assignment.folder / "starter"),
    ]
    return [s for s in samples if s.kind in (kinds or [s.kind]) and (s.path.is_dir() or s.diff)]


def written_by(files: Mapping[str, bytes], *names: str) -> dict[str, str]:
    """Run a sample's `solution.py` as its author would, and return the files that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        for name in files.keys() - set(names):
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(files[name])
        run = subprocess.run(
            [sys.executable, "solution.py"],
            cwd=folder,
            env={**os.environ, "OMP_NUM_THREADS": "1"},  # the other cores have samples of their own
            capture_output=True,
            check=False,
        )
        if missing := [name for name in names if not Path(folder, name).is_file()]:
            message = _(
                "The sample's `solution.py` did not write `{file}`.\n{output}",
                file=missing[0],
                output=run.stderr.decode(errors="replace")[-2000:],
            )
            raise CourseError(message)
        return {name: Path(folder, name).read_text("utf-8") for name in names}


@dataclass
class Hunk:
    """Lines to find in a file, and lines to put in their place. With none to find, all of it."""

    file: str
    line: int
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)


class Edits:
    """The content of a `.diff`. It has no line numbers, so it outlives changes to the reference."""

    def __init__(self, text: str, place: str) -> None:
        self.score: float | None = None
        self.follows_variants = True
        self.derives = False  # on the default numbers too
        self._place = place
        self._removed: dict[str, int] = {}
        self._hunks: list[Hunk] = []
        file, hunk = "", None
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith("--- "):
                file, hunk = line[4:].strip(), None
            elif not line.strip():
                hunk = None
            elif line.startswith("#"):
                continue
            elif score := re.fullmatch(r"score:\s*(\d+(?:\.\d+)?)\s*", line):
                self.score = float(score[1])
            elif line.split() == ["variants:", "no"]:
                self.follows_variants = False
            elif line.split() == ["derive:", "yes"]:
                self.derives = True
            elif line.startswith("without:"):
                self._removed[line.partition(":")[2].strip()] = number
            elif file and line[0] in " -+":
                if hunk is None:
                    self._hunks.append(hunk := Hunk(file, number))
                hunk.old += [line[1:]] * (line[0] != "+")
                hunk.new += [line[1:]] * (line[0] != "-")
            else:
                reason = _(
                    "Expected `score: NUMBER`, `without: FILE` or `--- FILE`, and under a file, "
                    "lines that begin with `-`, `+` or a space."
                )
                self._refuse(number, reason)

    def apply(self, files: dict[str, bytes]) -> dict[str, bytes]:
        for name, line in self._removed.items():
            self._require(name, files, line)
            del files[name]
        edited = set()
        for hunk in self._hunks:
            content = _joined(hunk.new)
            if hunk.old:
                self._require(hunk.file, files, hunk.line)
                content = _in_a_cell(files[hunk.file], hunk) or self._replaced(
                    files[hunk.file], hunk
                )
            elif hunk.file in edited:
                reason = _("To say where these lines go, put the line before them above them.")
                self._refuse(hunk.line, reason)
            elif ".." in Path(hunk.file).parts or Path(hunk.file).anchor:
                self._require(hunk.file, files, hunk.line)
            edited.add(hunk.file)
            files[hunk.file] = content
        return files

    def _replaced(self, content: bytes, hunk: Hunk) -> bytes:
        lines = [line.decode("utf-8-sig", "replace") for line in content.splitlines()]
        starts = _occurrences(hunk.old, lines)
        if len(starts) != 1:
            reason = _(
                "These lines should occur once in `{file}`, but occur {count} times.",
                file=hunk.file,
                count=len(starts),
            )
            self._refuse(hunk.line, reason)
        return _joined(_edited(lines, starts[0], hunk))

    def _require(self, name: str, files: dict[str, bytes], line: int) -> None:
        if name not in files:
            self._refuse(line, _("The reference has no `{file}`.", file=name))

    def _refuse(self, line: int, reason: Text) -> NoReturn:
        raise CourseError(reason, Location(self._place, line))


def diff_between(
    old: str, new: str, as_saved: str, other_cells: Sequence[str]
) -> tuple[int, str] | None:
    """The first line that differs, and a hunk with just enough around it to occur once.

    `as_saved` is `old` with its notebook commands. None if the change is in one, or has no place.
    """
    before, after, saved = (text.split("\n") for text in (old, new, as_saved))
    pairs = enumerate(zip(before, after, strict=False))
    start, end = next((at for at, (a, b) in pairs if a != b), len(after)), len(before)
    grown = len(after) - len(before)
    while end > start + 1 and end + grown > start and before[end - 1] == after[end + grown - 1]:
        end -= 1
    if before[start:end] != saved[start:end]:
        return None
    texts = [saved, *(cell.split("\n") for cell in other_cells)]
    last = len(saved) - (not saved[-1])
    for reach in range(len(saved)):
        above, below = saved[max(start - reach, 0) : start], saved[end : min(end + reach, last)]
        if sum(len(_occurrences([*above, *saved[start:end], *below], t)) for t in texts) == 1:
            removed = [f"-{line}" for line in saved[start:end]]
            added = [f"+{line}" for line in after[start : end + grown]]
            return start + 1, "\n".join([*map(_kept, above), *removed, *added, *map(_kept, below)])
    return None


def _kept(line: str) -> str:
    """A blank line would end the hunk."""
    return f" {line}" if line.strip() else f"-{line}\n+{line}"


def _in_a_cell(content: bytes, hunk: Hunk) -> bytes | None:
    """The edited notebook, if the lines occur once in its code cells."""
    if not hunk.file.endswith(".ipynb"):
        return None
    notebook = json.loads(content)
    cells = (cell for cell in notebook.get("cells", []) if cell["cell_type"] == "code")
    sources = ((cell, "".join(cell["source"]).split("\n")) for cell in cells)
    found = [(cell, lines, at) for cell, lines in sources for at in _occurrences(hunk.old, lines)]
    if len(found) != 1:
        return None
    cell, lines, at = found[0]
    cell["source"] = "\n".join(_edited(lines, at, hunk)).splitlines(keepends=True)
    return _joined([json.dumps(notebook, indent=1, ensure_ascii=False)])


def _occurrences(wanted: list[str], lines: list[str]) -> list[int]:
    """A diff need not repeat the reference's `vary:` comments."""
    bare, wanted = list(map(without_comment, lines)), list(map(without_comment, wanted))
    return [at for at in range(len(lines)) if bare[at : at + len(wanted)] == wanted]


def _edited(lines: list[str], start: int, hunk: Hunk) -> list[str]:
    """Lines that stay keep their `vary:` comments."""
    end = start + len(hunk.old)
    whole = dict(zip(map(without_comment, hunk.old), lines[start:end], strict=True))
    return [*lines[:start], *(whole.get(line, line) for line in hunk.new), *lines[end:]]


def _joined(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
