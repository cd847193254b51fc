"""A receipt in words, the same in the terminal and the browser."""

from __future__ import annotations

from collections.abc import Iterator

from grader.remote.protocol import Receipt
from grader.text import Text, _

REPEATED = _("The server had these same files already, so no attempt was used.")
LATE = _("This arrived after the deadline.")


def receipt_lines(receipt: Receipt, url: str) -> Iterator[Text]:
    yield _(
        "Receipt {id}: {url} received {assignment} at {time}.",
        id=receipt.id,
        url=url,
        assignment=receipt.assignment,
        time=receipt.received_at.astimezone().isoformat(" ", "seconds"),
    )
    yield _("Hash: {hash}", hash=receipt.hash)
    if receipt.repeated:
        yield REPEATED
    if receipt.late:
        yield LATE
    if receipt.attempts_left is not None:
        yield _("Attempts left: {count}", count=receipt.attempts_left)


def stage_text(receipt: Receipt) -> Text:
    return {
        "queued": _("Place in the queue: {place}", place=receipt.place),
        "grading": _("Grading now"),
        "graded": _("Graded"),
        "held": _("Your work is handed in, but the server cannot grade it yet. Tell your teacher."),
    }[receipt.stage]
