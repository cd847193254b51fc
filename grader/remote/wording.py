"""A receipt and a term in words, the same in the terminal and the browser."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta

from grader.remote.protocol import OwnTerm, Receipt
from grader.text import Text, _, listed

REPEATED = _("The server had these same files already, so no attempt was used.")
LATE = _("This arrived after the deadline.")
LATE_QUESTION = _("Hand it in late?")
_MAX_NAMES = 20


def receipt_lines(receipt: Receipt, url: str) -> Iterator[Text]:
    yield _(
        "Receipt {id}: {url} received {assignment} at {time}.",
        id=receipt.id,
        url=url,
        assignment=receipt.assignment,
        time=receipt.received_at.astimezone().isoformat(" ", "seconds"),
    )
    yield _("Hash: {hash}", hash=receipt.hash)
    for label, names in file_lists(receipt):
        more = ["…"] if len(names) > _MAX_NAMES else []
        yield _("{label}: {files}", label=label, files=listed(names[:_MAX_NAMES] + more))
    for name, reason in receipt.unread.items():
        yield _("`{name}` was not read. {reason}", name=name, reason=reason)
    if receipt.repeated:
        yield REPEATED
    if receipt.late:
        yield LATE
    if receipt.attempts_left is not None:
        yield _("Attempts left: {count}", count=receipt.attempts_left)


def file_lists(receipt: Receipt) -> list[tuple[Text, list[str]]]:
    lists = [
        (_("Taken"), receipt.taken),
        (_("Kept from before"), receipt.kept),
        (_("Earlier files replaced"), receipt.removed),
    ]
    return [(label, names) for label, names in lists if names]


def what_counts(receipt: Receipt) -> Text:
    if receipt.rule == "best":
        if receipt.stage != "graded":
            return _("Your best attempt counts. Which that is will be known once this is graded.")
        if receipt.counts == receipt.id:
            return _("This attempt counts: it is your best by the points that are shown.")
        return _(
            "This attempt does not count. Receipt {id} is your best by the points that are shown.",
            id=receipt.counts,
        )
    if receipt.counts in (receipt.id, None):
        return _("This attempt counts.")
    return _("Receipt {id} counts in place of this one.", id=receipt.counts)


def stage_text(receipt: Receipt) -> Text:
    return {
        "queued": _("Place in the queue: {place}", place=receipt.place),
        "grading": _("Grading now"),
        "graded": _("Graded"),
        "held": _("Your work is handed in, but the server cannot grade it yet. Tell your teacher."),
    }[receipt.stage]


def request_outcome(score: float, new_score: float | None, out_of: float) -> Text:
    """Of a regrade request. `new_score` is None until it is answered."""
    before, maximum = f"{score:g}", f"{out_of:g}"
    if new_score is None:
        return _("Open, at {score} / {maximum}", score=before, maximum=maximum)
    if new_score == score:
        return _("Stays at {score} / {maximum}", score=before, maximum=maximum)
    new = f"{new_score:g}"
    return _("Changed from {score} to {new} / {maximum}", score=before, new=new, maximum=maximum)


def time_left(left: timedelta) -> Text:
    """Rounded down, so that nobody counts on time that they do not have."""
    hours, minutes = divmod(left // timedelta(minutes=1), 60)
    if hours >= 48:
        return _("{days} days left", days=left.days)
    if hours:
        return _("{hours} h {minutes} min left", hours=hours, minutes=minutes)
    return _("{minutes} min left", minutes=minutes) if minutes else _("Under a minute left")


def term_news(term: OwnTerm) -> Iterator[list[str]]:
    return ([each.id, words] for each in term.assignments for words in each.news)


def term_rows(term: OwnTerm) -> Iterator[list[object]]:
    """Times are on this machine's clock."""
    yield [_("ID"), _("Deadline"), _("Score"), _("Attempts left"), ""]
    for each in term.assignments:
        team = [_("Your team: {names}", names=listed(each.team))] if each.team else []
        yield [
            each.id,
            each.due.astimezone().isoformat(" ", "minutes") if each.due else "-",
            "-" if each.score is None else f"{each.score:g} / {each.max_score:g}",
            _("no limit") if each.attempts_left is None else each.attempts_left,
            listed([each.state, *team]),
        ]
