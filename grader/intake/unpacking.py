"""Opening a submission's zips and taking off its wrapper folders, before any file is read."""

from __future__ import annotations

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from fnmatch import fnmatchcase

from grader.course import FileRules
from grader.errors import Location, SubmissionError
from grader.intake import bounds
from grader.intake.archives import too_large, too_many_names
from grader.intake.given_copies import without_copies
from grader.intake.names import (
    DOCUMENTS,
    PICTURES,
    canonical,
    fits_pattern,
    folders_of,
    is_code,
    is_work,
)
from grader.intake.sources import ENVIRONMENT_MARKS, FEEDBACK, Entry, archive_entries, refused
from grader.result import Note
from grader.text import _, listed

OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")


class Unpacker:
    """Unpacks one submission. The zips that it opens stay open in `archives`."""

    def __init__(self, rules: FileRules, archives: ExitStack) -> None:
        self.notes: list[Note] = []
        self._rules = rules
        self._archives = archives
        self._room = rules.upload_bytes

    def unpack(self, entries: list[Entry], level: int = 1) -> list[Entry]:
        """A zip of work joins the work beside it. Beside code, any other archive is its data."""
        entries = self._from_the_top(_inputs_only(entries))
        has_code = any(is_code(entry.name) or self._is_listed(entry) for entry in entries)
        has_work = any(map(self._is_work, entries))
        packed = [
            entry
            for entry in entries
            if entry.name.lower().endswith((".zip", *OTHER_ARCHIVES)) and not self._is_listed(entry)
        ]
        result = entries if has_code else _without(entries, packed)
        packed.sort(key=lambda entry: (not entry.name.lower().endswith(".zip"), entry.name))
        for position, entry in enumerate(packed):
            try:
                inside = self._inside(entry, level, position)
            except SubmissionError as error:
                if not has_code:
                    result.append(refused(entry.name, error.message))
                elif entry.name.lower().endswith((".zip", ".rar", ".7z")):
                    message = _("The files in this were not read. {reason}", reason=error.message)
                    self.notes.append(Note(message, Location(entry.name)))
                continue
            adds_work = any(map(self._is_work, inside)) or _is_for_a_marker(inside)
            if has_work and "/" not in entry.name and adds_work:
                result += self._added(entry.name, inside, result)
            elif not has_code:
                # A zip may be called anything, `feedback.zip` included.
                folder = "" if len(packed) == 1 and not has_work else f"{entry.name[:-4]}_zip/"
                result += [replace(each, name=folder + each.name) for each in inside]
            if len(result) > bounds.MAX_LISTED:
                raise SubmissionError(too_many_names(bounds.MAX_LISTED))
        return result if has_code else self._from_the_top(result)

    def _from_the_top(self, entries: list[Entry]) -> list[Entry]:
        entries = self._own(_unwrapped(entries, self._rules))
        names = _in_their_package([entry.name for entry in entries], self._rules.files)
        return self._own([replace(e, name=name) for e, name in zip(entries, names, strict=True)])

    def _own(self, entries: list[Entry]) -> list[Entry]:
        entries, notes = without_copies(entries, self._rules)
        self.notes += notes
        return entries

    def _inside(self, entry: Entry, level: int, position: int) -> list[Entry]:
        if not entry.name.lower().endswith(".zip"):
            raise SubmissionError(_("Only zip archives are opened. Hand in a `.zip`."))
        if level > bounds.MAX_ZIP_DEPTH or position >= bounds.MAX_ZIPS:
            message = _(
                "Zips are opened {levels} levels deep, and {count} side by side. "
                "Put the work in one zip.",
                levels=bounds.MAX_ZIP_DEPTH,
                count=bounds.MAX_ZIPS,
            )
            raise SubmissionError(message)
        if entry.path is None:
            if entry.size > self._room:
                raise SubmissionError(too_large(self._rules.upload_bytes))
            self._room -= entry.size
        archive = self._archives.enter_context(entry.as_archive())
        return self.unpack(list(archive_entries(archive, "")), level + 1)

    def _added(self, name: str, inside: list[Entry], loose: list[Entry]) -> list[Entry]:
        """What a zip adds to the files beside it. An earlier copy of them all adds nothing."""
        beside = {entry.name.casefold(): entry for entry in loose}
        new = [entry for entry in inside if entry.name.casefold() not in beside]
        differing = [
            f"`{entry.name}`"
            for entry in filter(self._is_work, inside)
            if (other := beside.get(entry.name.casefold())) and self._differ(entry, other)
        ]
        if not differing:
            return new
        if any(map(self._is_work, new)):
            message = _(
                "This zip and the files beside it hold different versions of {files}. Which do "
                "you mean? Put the files that you mean in one folder or one zip, and hand that in.",
                files=listed(differing[:8]),
            )
            raise SubmissionError(message, Location(name))
        message = _(
            "The files beside this zip were read, and not its own versions of {files}.",
            files=listed(differing[:8]),
        )
        self.notes.append(Note(message, Location(name)))
        return []

    def _differ(self, one: Entry, other: Entry) -> bool:
        if one.size != other.size or one.size > self._room:
            return True
        self._room -= one.size
        return _checksum(one) != _checksum(other)

    def _is_listed(self, entry: Entry) -> bool:
        return any(fits_pattern(entry.name, pattern) for pattern in self._rules.files)

    def _is_work(self, entry: Entry) -> bool:
        is_handout = canonical(entry.name).startswith("handout.")
        return self._is_listed(entry) or (is_work(entry.name) and not is_handout)


def _is_for_a_marker(entries: list[Entry]) -> bool:
    """A few documents or photos, unlike a data set."""
    names = [entry.name.lower() for entry in entries]
    return 0 < len(names) <= 20 and all(name.endswith(DOCUMENTS + PICTURES) for name in names)


def _checksum(entry: Entry) -> int:
    checksum = 0
    for chunk in entry.chunks() if entry.checksum is None else ():
        checksum = zlib.crc32(chunk, checksum)
    return entry.checksum or checksum


def _without(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    names = {entry.name for entry in others}
    return [entry for entry in entries if entry.name not in names]


def _inputs_only(entries: list[Entry]) -> list[Entry]:
    """Leave out earlier feedback and virtual environments."""
    environments = {
        entry.name.partition(f"/{mark}")[0]
        for entry in entries
        for mark in ENVIRONMENT_MARKS
        if f"/{mark}/" in f"{entry.name}/"
    }
    environments -= {entry.name.rpartition("/")[0] for entry in entries if is_code(entry.name)}
    return [
        entry
        for entry in entries
        if FEEDBACK not in entry.name.lower().split("/")[:-1]
        and environments.isdisjoint(folders_of(entry.name))
    ]


def _unwrapped(entries: list[Entry], rules: FileRules) -> list[Entry]:
    """The top is where the rubric's paths fit, or else the deepest folder with all of the work."""
    names = [entry.name for entry in entries]
    wrapper = _where_paths_fit(names, rules.files)
    if wrapper is None:
        wrapper = _shared_folder(list(filter(is_work, names)) or names)
        # Given files say where the top is, even if the only work is in a folder beside them.
        while wrapper and rules.given and any(_lies_above(name, wrapper, rules) for name in names):
            wrapper = wrapper[: wrapper.rfind("/", 0, -1) + 1]
    return [replace(entry, name=entry.name.removeprefix(wrapper)) for entry in entries]


def _lies_above(name: str, wrapper: str, rules: FileRules) -> bool:
    """Whether this is a given file whose own path begins above the wrapper folder."""
    tops = ("", *(f"{folder}/" for folder in folders_of(wrapper)))
    fits = [top for top in tops if name.startswith(top) and name[len(top) :] in rules.given]
    return bool(fits) and wrapper not in fits


def _shared_folder(names: list[str]) -> str:
    first, last = min(names, default=""), max(names, default="")
    shared = [f"{folder}/" for folder in folders_of(first) if last.startswith(f"{folder}/")]
    return shared[-1] if shared else ""


def _where_paths_fit(names: list[str], patterns: Sequence[str]) -> str | None:
    """The highest folder in which most of the patterns fit. Two equals are not chosen between."""
    fitting: dict[str, set[str]] = defaultdict(set)
    for pattern in patterns:
        for name in names:
            if fnmatchcase(name.rpartition("/")[2], pattern.rpartition("/")[2]):
                for top in ("", *(f"{folder}/" for folder in folders_of(name))):
                    if fits_pattern(name.removeprefix(top), pattern):
                        fitting[top].add(pattern)
    ranks = {top: (-len(fits), top.count("/")) for top, fits in fitting.items()}
    best = min(ranks, key=ranks.__getitem__, default=None)
    return best if best is not None and Counter(ranks.values())[ranks[best]] == 1 else None


def _in_their_package(names: list[str], patterns: Sequence[str]) -> list[str]:
    """A browser, or a zip of a package's contents, leaves `lm/model.py` as `model.py`."""
    present = set(names)
    moved = {
        name: pattern
        for pattern in patterns
        if (name := pattern.rpartition("/")[2]) in present
        and name not in patterns
        and not any(mark in pattern for mark in "*?[")
        and pattern not in present
        and sum(other.endswith(f"/{name}") for other in patterns) == 1
    }
    packages = {path.rpartition("/")[0] for path in moved.values() if path.endswith(".py")}
    if len(packages) == 1 and not any(name.startswith(f"{min(packages)}/") for name in names):
        modules = [name for name in names if name.endswith(".py") and "/" not in name]
        moved |= {name: f"{min(packages)}/{name}" for name in modules if name not in patterns}
    return [moved.get(name, name) for name in names]
