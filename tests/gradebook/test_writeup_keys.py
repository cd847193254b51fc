"""A mark belongs to what was read, also one that was stored under an earlier rule."""

from grader.intake import Submission
from grader.intake.writeup import Writeup

TEXT = "See report.pdf"


def test_a_new_pdf_beside_the_same_text_is_marked_again(room):
    room.hand_in("s001", 40, TEXT, files={"report.pdf": b"first"})
    room.review("s001", idea=6, proof=4)
    room.hand_in("s001", 60, TEXT, files={"report.pdf": b"first"})
    assert room.outcome("s001") == ("final", 100)
    room.hand_in("s001", 60, TEXT, files={"report.pdf": b"second"})
    assert room.outcome("s001") == ("pending", 90)


def test_a_mark_under_another_key_outlasts_a_regrade_and_new_code(room, monkeypatch):
    with monkeypatch.context() as earlier:  # version 1 left documents out of the hash
        earlier.setattr(Writeup, "hash", Submission({"writeup.md": TEXT.encode()}).hash)
        attempt = room.hand_in("s001", 40, TEXT, files={"report.pdf": b"first"})
        room.review("s001", idea=6, proof=4)
    room.revise()
    room.check(attempt, 40)
    assert room.outcome("s001") == ("final", 80)
    attempt = room.hand_in("s001", 60, TEXT, files={"report.pdf": b"first"})
    assert room.outcome("s001") == ("final", 100)
    item = room.book.rules.item("hw01", "writeup")
    assert room.book.writeups.work(attempt, item) == room.work("s001")
    room.hand_in("s001", 60, TEXT, files={"report.pdf": b"second"})
    assert room.outcome("s001") == ("pending", 90)


def test_a_mark_outlasts_an_editor_that_trims_lines(room):
    room.hand_in("s001", 40, "One.  \r\n \r\nTwo.\t\r\n")
    room.review("s001", idea=6, proof=4)
    room.hand_in("s001", 60, "One.\n\nTwo.")
    assert room.outcome("s001") == ("final", 100)
