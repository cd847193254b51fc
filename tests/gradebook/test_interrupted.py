"""A command that is stopped between saving its change and writing the reports."""

import json

import pytest


def stop(*_arguments, **_options):
    raise KeyboardInterrupt


def filled_sheet(room):
    room.run("review", "hw01", "--out", room.root / "marking")
    sheet = room.root / "marking/review.csv"
    sheet.write_text(sheet.read_text("utf-8").replace("writeup,,,", "writeup,6,3,"), "utf-8")
    return "review", "hw01", "--from", sheet


def renaming_roster(room):
    (room.root / "roster.csv").write_text("id,name\ns001,Renamed", "utf-8")
    return "roster", room.root / "roster.csv"


@pytest.mark.parametrize(
    ("command", "score"),
    [
        (filled_sheet, 99),
        (lambda room: ("adjust", "hw01", "s001", "--score", "50"), 50),
        (lambda room: ("policy", "hw01", "--drop", "theory"), 60),
        (renaming_roster, 90),
    ],
)
def test_no_report_is_left_stale_and_the_same_command_finishes(room, monkeypatch, command, score):
    room.hand_in("s001")
    words = command(room)
    with monkeypatch.context() as patch:
        patch.setattr("grader.gradebook.report_files.write_outputs", stop)
        room.run(*words, status=1)
    assert list(room.folder.glob("hw01/s001/*")) == []
    room.run(*words)
    assert json.loads((room.folder / "hw01/s001/result.json").read_text("utf-8"))["score"] == score
