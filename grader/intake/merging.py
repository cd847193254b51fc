"""An upload replaces the parts that it holds, and keeps the rest from the attempt before."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from msgspec import Struct

from grader.course import Assignment
from grader.errors import SubmissionError, UserError
from grader.intake import bounds
from grader.intake.contents import Content, LazyFiles, whole
from grader.intake.handed_file import File, Likeness
from grader.intake.main_file import SCRIPT
from grader.intake.names import Tree
from grader.intake.notebooks import without_code
from grader.intake.parts import Parts, parts_of
from grader.intake.submission import Submission
from grader.text import Text, _, listed

_MAX_REASONS = 5
_BLANK = _("It is empty, or still the starter.")


class NoWorkError(SubmissionError):
    """An upload holds no part of the assignment that can be taken."""


class Contents(Struct, frozen=True):
    """What became of each file of an upload, and of the attempt before it."""

    upload_hash: str
    taken: list[str]
    kept: list[str] = []
    removed: list[str] = []  # earlier files that gave way to others
    unread: dict[str, Text] = {}


@dataclass(frozen=True)
class Merged:
    submission: Submission
    contents: Contents


def merge(assignment: Assignment, upload: Submission, before: Submission | None) -> Merged:
    """The attempt that `upload` makes. Merging it a second time changes nothing."""
    parts = parts_of(assignment)
    old = parts.sort(before.files if before else {}, is_attempt=True)
    new = parts.sort(upload.files)
    _put_in_their_folders(new, old)
    _recognise_helpers(new, old)
    passed_over = _of_other_assignments(parts, new)
    passed_over |= _less_than_before(parts, [f for f in new if f.name not in passed_over], old)
    new = [file for file in new if file.name not in passed_over]
    unread = {**upload.unread, **passed_over}
    if not any(_is_work(parts, file, old) for file in new):
        blank = {file.name: _BLANK for file in new if file.part}
        raise _no_work(parts, blank | unread)

    tree = Tree(taken := [file.name for file in new])
    kept = [file for file in _kept(parts, new, old) if tree.add(file.name)]
    files = dict(sorted((file.name, file.data) for file in (*kept, *new)))
    _require_room(assignment, files)
    # A file that could not be read must not stand in the way of the one that is kept for it.
    kinds = {file.kind for file in kept}
    missed = {name: why for name, why in upload.unread.items() if File(name, b"").kind not in kinds}
    removed = [file.name for file in old if file.name not in files and file.likeness]
    return Merged(
        Submission(LazyFiles(files), upload.notes, missed),
        Contents(upload.hash, taken, sorted(file.name for file in kept), removed, unread),
    )


def _put_in_their_folders(new: list[File], old: list[File]) -> None:
    """A browser sends no folders, so `layers.py` replaces the `net/layers.py` of before."""
    names = {file.name for file in (*old, *new)}
    earlier = {file.name for file in old}
    is_whole = _covers(new, old)
    for file in new:
        places = [name for name in earlier if name.endswith(f"/{file.name}")]
        if file.name in earlier or len(places) != 1 or any(f.name == places[0] for f in new):
            continue
        folder = PurePosixPath(places[0]).parent.name.casefold()
        users = [other for other in new if other is not file and other.refers_to(file)]
        moves_with_users = any(f"{folder}/{user.name}" in names for user in users)
        if any(folder in user.words for user in users) or (
            not is_whole and (not users or moves_with_users)
        ):
            file.name = places[0]


def _recognise_helpers(new: list[File], old: list[File]) -> None:
    """A module that the earlier code imports is its helper, whatever it defines."""
    names = {file.name for file in new}
    users = [file for file in old if file.part == SCRIPT and file.name not in names]
    for file in new:
        is_imported = file.part == SCRIPT and any(user.refers_to(file) for user in users)
        if is_imported and file.name != SCRIPT:
            file.part, file.likeness = None, Likeness.WORK


def _of_other_assignments(parts: Parts, new: list[File]) -> dict[str, Text]:
    """Beside another assignment's files, even a write-up with no sign of its own is suspect."""
    loose = [f for f in new if f.part or not any(o.refers_to(f) for o in new if o is not f)]
    owners = {file.name: parts.owner(file) for file in loose if file.likeness}
    strangers = {name: owner for name, owner in owners.items() if owner is not parts}
    if not strangers:
        return {}
    other = next(iter(strangers.values()))
    own = [file for file in new if file.part and file.likeness and file.name not in strangers]
    if not any(_is_plainly_ours(file, parts, other) for file in own):
        strangers = {file.name: strangers.get(file.name, other) for file in new}
    return {
        name: _("It looks like work for {other}.", other=owner.assignment.id)
        for name, owner in strangers.items()
    }


def _is_plainly_ours(file: File, parts: Parts, other: Parts) -> bool:
    ours = parts.traits(file.kind)
    if not ours and file.part not in parts.writeups:
        return file.likeness is Likeness.WORK
    return bool(file.traits & (ours - other.traits(file.kind)))


def _less_than_before(parts: Parts, new: list[File], old: list[File]) -> dict[str, Text]:
    """An untouched starter, or a file with only the right name, leaves real work alone."""
    reasons = {}
    for file in new:
        if file.part and _likeness(new, file.part) < _likeness(old, file.part):
            reasons[file.name] = _BLANK
            if file.likeness:
                reasons[file.name] = _(
                    "It has none of the names that {assignment} asks for.",
                    assignment=parts.assignment.id,
                )
    return reasons


def _is_work(parts: Parts, file: File, old: list[File]) -> bool:
    """Whether it is a part, or something that a part needs."""
    if file.part:
        return file.likeness > Likeness.BLANK
    if (file.is_picture and parts.writeups) or parts.is_named_by_checks(file):
        return True
    if file.kind == ".md":  # a handout is named in every starter
        return False
    return any(other.name == file.name or other.refers_to(file) for other in old)


def _kept(parts: Parts, new: list[File], old: list[File]) -> list[File]:
    is_whole = _covers(new, old)
    if parts.writeups and not any(_likeness(old, part) for part in parts.writeups):
        # Then the pictures may be photos of the write-up.
        has_writeup = any(f.is_picture or (f.part in parts.writeups and f.likeness) for f in new)
        is_whole &= has_writeup or not any(file.is_picture for file in old)
    names = {file.name.casefold() for file in new}
    rest = [file for file in old if file.name.casefold() not in names]
    needed_before = {file.name for file in _needed(_of_parts(old), old)}

    def stays(file: File) -> bool:
        if file.part is None and parts.is_named_by_checks(file):
            return True
        if file.part is None:
            return not is_whole and file.name not in needed_before
        successors = [other for other in new if other.part == file.part]
        is_one_of_several = file.is_checkpoint or (file.part in parts.writeups and not is_whole)
        if is_one_of_several and file.likeness:
            # It stays if only another was corrected, or one that it points to has come.
            # A platform's text entry is as often a remark, so it replaces nothing.
            successors = [other for other in successors if other.kind != ".html"]
            earlier = {other.name for other in old if other.likeness}
            return all(o.name in earlier or file.refers_to(o) for o in successors)
        return not successors

    kept = [file for file in rest if stays(file)]
    # Old code stays only as a module that the new code imports, never beside it as a rival.
    notebooks = [f for f in rest if f.is_notebook and f.part == SCRIPT and not stays(f)]
    if not any(f.likeness and (f.part in parts.writeups or parts.has_prose(f)) for f in new):
        kept += [
            File(file.name, without_code(whole(file.data), file.name))
            for file in notebooks
            if parts.has_prose(file)
        ]
    needable = (None, SCRIPT, *parts.writeups, *parts.patterns)
    helpers = [f for f in rest if f.part in needable and not stays(f) and f not in notebooks]
    return kept + _needed([*_of_parts(new), *kept], helpers, through=new)


def _needed(users: list[File], files: list[File], through: Iterable[File] = ()) -> list[File]:
    """Those of `files` that the users refer to, directly or not."""
    reached, waiting = list(users), [*files, *through]
    for user in reached:
        if user.text:
            found = {id(file): file for file in waiting if user.refers_to(file)}
            reached += found.values()
            waiting = [file for file in waiting if id(file) not in found]
    ids = {id(file) for file in reached[len(users) :]}
    return [file for file in files if id(file) in ids]


def _of_parts(files: list[File]) -> list[File]:
    return [file for file in files if file.part]


def _likeness(files: list[File], part: str) -> Likeness:
    return max((file.likeness for file in files if file.part == part), default=Likeness.BLANK)


def _covers(new: list[File], old: list[File]) -> bool:
    """Whether the upload has something for every part that the attempt before had."""
    return any(file.part and file.likeness for file in new) and all(
        _likeness(new, file.part) for file in old if file.part and file.likeness
    )


def _require_room(assignment: Assignment, files: dict[str, Content]) -> None:
    room = assignment.file_rules.total_bytes
    if len(files) > bounds.MAX_FILES or sum(map(len, files.values())) > room:
        message = _(
            "With the files kept from before, this is over {files} files or {size}, so it was not "
            "handed in. Upload all of the parts together, with only the files that you need.",
            files=bounds.MAX_FILES,
            size=bounds.size_in_words(room),
        )
        raise NoWorkError(message)


def _no_work(parts: Parts, unread: dict[str, Text]) -> UserError:
    message = _(
        "There is nothing to grade in this upload, so it was not handed in. Expected: {files}.",
        files=listed(parts.names),
    )
    for name, reason in list(unread.items())[:_MAX_REASONS]:
        message = _("{message}\n`{name}`: {reason}", message=message, name=name, reason=reason)
    return NoWorkError(message)
