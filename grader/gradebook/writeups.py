"""What a marker judges: a write-up, and the pictures that it shows."""

from __future__ import annotations

import hashlib
from pathlib import PurePosixPath
from urllib.parse import unquote

from grader.errors import SubmissionError
from grader.gradebook.records import ItemOutline
from grader.intake import Submission, read_text, set_aside_starters

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def read_writeup(submission: Submission, item: ItemOutline) -> tuple[str, dict[str, bytes]] | None:
    """The text, and the pictures that it names or else all of them. None if there is no text."""
    for starter in item.starters:  # as in grading, so that the marker reads the same file
        submission = set_aside_starters(submission, {item.file: starter})
    try:
        text = read_text(submission, item.file)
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
    writeup = read_writeup(submission, item)
    if writeup is None:
        return submission.hash
    text, pictures = writeup
    words = "\n".join(text.strip().splitlines())
    return hashlib.sha256(f"{Submission(pictures).hash} {words}".encode()).hexdigest()
