"""What a marker judges: a write-up, and the pictures that it shows."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from grader.errors import SubmissionError
from grader.gradebook.records import ItemOutline
from grader.intake import Submission, find_file, read_text, set_aside_starters
from grader.intake.parts import writeup_stand_ins

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_TYPED = (".md", ".txt")


def read_writeup(submission: Submission, item: ItemOutline) -> tuple[str, dict[str, bytes]] | None:
    """The text, and the pictures that it names or else all of them. None if there is no text."""
    submission = _without_starter(submission, item)
    typed = [name for name in _stand_ins(submission, item) if name.lower().endswith(_TYPED)]
    try:
        text = "\n\n".join(read_text(submission, name) for name in typed or [item.file])
    except SubmissionError:
        return None
    mentions = f"{text} {unquote(text)}".lower()
    pictures = {
        name: content
        for name, content in submission.files.items()
        if name.lower().endswith(PICTURE_SUFFIXES)
    }
    named = [name for name in pictures if PurePosixPath(name).name.lower() in mentions]
    return text, {name: pictures[name] for name in named} or pictures


def writeup_hash(submission: Submission, item: ItemOutline) -> str:
    """The same for the same words and pictures, however the file was saved."""
    if stand_ins := _stand_ins(submission, item):
        return Submission(stand_ins).hash
    writeup = read_writeup(submission, item)
    if writeup is None:
        return submission.hash
    text, pictures = writeup
    words = "\n".join(text.strip().splitlines())
    return hashlib.sha256(f"{Submission(pictures).hash} {words}".encode()).hexdigest()


def _without_starter(submission: Submission, item: ItemOutline) -> Submission:
    """As in grading, so that the marker reads the same file."""
    for starter in item.starters:
        submission = set_aside_starters(submission, {item.file: starter})
    return submission


def _stand_ins(submission: Submission, item: ItemOutline) -> dict[str, bytes]:
    """What a marker judges where the expected file is missing, empty or still the starter."""
    submission = _without_starter(submission, item)
    with suppress(SubmissionError):
        if find_file(submission, item.file):
            blanks = [[], *(starter.decode("utf-8-sig").split() for starter in item.starters)]
            if read_text(submission, item.file).split() not in blanks:
                return {}
        return writeup_stand_ins(submission, item.file)
    return {}
