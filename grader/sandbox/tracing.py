"""Asks a student process to watch torch, and for what it saw. All of that is a claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from grader.errors import SubmissionError
from grader.sandbox.events import Trace
from grader.text import _

if TYPE_CHECKING:
    from grader.sandbox.session import Session


class Watch(NamedTuple):
    may_stop: bool  # a call, once enough of its loop has been seen
    keeps_samples: bool


@contextmanager
def watched(session: Session) -> Iterator[None]:
    """Watch code that is loaded already, and let its calls finish."""
    session.request("watch", [*Watch(may_stop=False, keeps_samples=True)], _("Your code"), repr)
    try:
        yield
    finally:
        with suppress(SubmissionError):
            if session.is_running:
                session.request("unwatch", [], _("Your code"), repr)


def take_trace(session: Session, names: Sequence[str] = ()) -> Trace:
    """What was seen since the last time. It is empty if the process cannot say."""
    with suppress(SubmissionError, msgspec.DecodeError, TypeError):
        if session.is_running:
            packed = session.request("trace", [list(names)], _("Your code"), repr)
            return msgspec.msgpack.decode(packed, type=Trace)
    return Trace()
