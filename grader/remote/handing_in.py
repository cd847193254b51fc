"""`grade submit` when logged in: upload, show the receipt, wait, and bring back the result."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grader.course import FileRules, id_named_by
from grader.errors import Location, SubmissionError, UserError
from grader.intake import Submission, read_submission
from grader.intake.names import is_code
from grader.remote.client import Client, LateQuestion, Unreachable
from grader.remote.login import Login
from grader.remote.protocol import Receipt, pause_before_asking
from grader.remote.wording import receipt_lines, stage_text, what_counts
from grader.result import Result
from grader.text import Text, _, listed

Say = Callable[[Text], object]


@dataclass(frozen=True)
class ServerResult:
    course: str
    result: Result
    remarks: list[Text]
    student: str
    is_new: bool


def hand_in(
    login: Login,
    path: Path,
    assignment_id: str | None,
    out: Path,
    say: Say,
    accepts_late: Callable[[], bool],
) -> ServerResult:
    """`accepts_late` is asked once the student has been told what a late upload would cost."""
    with Client(login) as client:
        with _advising(_("Nothing was handed in. Try again, or add `--local` to practise here.")):
            account = client.account()
        assignment_id = assignment_id or id_named_by(path, account.assignments)
        if assignment_id not in account.assignments:
            message = _(
                "{url} has no assignment `{id}`. It has: {ids}. To grade it here, add `--local`.",
                url=client.url,
                id=assignment_id,
                ids=listed(account.assignments),
            )
            raise UserError(message)
        submission = _read(path, account.file_rules.get(assignment_id, FileRules()), out, say)
        with _advising(_("No receipt came. Submit again: the same files count only once.")):
            receipt = _upload(client, assignment_id, submission, say, accepts_late)
        for line in receipt_lines(receipt, client.url):
            say(line)
        with _advising(_("Your work is handed in. Submit the same files later for the report.")):
            graded = _wait(client, receipt, say)
            feedback = client.feedback(receipt.id)
    if graded.counts is not None:  # an older server does not say
        say(what_counts(graded))
    result = Result.load(msgspec.json.encode(feedback.result))
    remarks = [Text.translated(remark) for remark in feedback.remarks]
    is_new = not (receipt.repeated and receipt.stage == "graded")
    return ServerResult(account.course, result, remarks, feedback.student, is_new)


def _read(path: Path, rules: FileRules, out: Path, say: Say) -> Submission:
    """The server never hears of files that were passed over, so they are named here."""
    submission = read_submission(path, rules, skip=[out])
    for name, reason in submission.unread.items():
        if is_code(name) and not any(map(is_code, submission.files)):
            raise SubmissionError(reason, Location(name))
    for note in submission.notes:
        say(UserError(note.message, note.where).describe())
    return submission


def _upload(
    client: Client, assignment_id: str, work: Submission, say: Say, accepts_late: Callable[[], bool]
) -> Receipt:
    try:
        return client.upload(assignment_id, work)
    except LateQuestion as question:
        say(question.message)
    if not accepts_late():
        raise UserError(_("Nothing was handed in. To hand it in late, add `--late`."))
    return client.upload(assignment_id, work, late=True)


def _wait(client: Client, receipt: Receipt, say: Say) -> Receipt:
    said = None
    while receipt.stage != "graded":
        if receipt.stage == "held":
            raise UserError(stage_text(receipt))
        if (text := stage_text(receipt)) != said:
            say(said := text)
        time.sleep(pause_before_asking(receipt))
        receipt = client.receipt(receipt.id)
    return receipt


@contextmanager
def _advising(advice: Text) -> Iterator[None]:
    """Say what became of the work, if the server stops answering."""
    try:
        yield
    except Unreachable as error:
        raise UserError(_("{reason} {advice}", reason=error.message, advice=advice)) from None
