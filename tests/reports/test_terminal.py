"""The summary and the progress line, in pipes and in a real terminal."""

import os
import pickle
import re
import subprocess
import sys

import pytest
from rich.cells import cell_len

PROGRAM = """
import pathlib, pickle, sys
from grader.disclosure import Audience
from grader.reports.terminal import print_summary, progress
from grader.text import Text, current_language

current_language.set(sys.argv[1])
with progress(2) as on_progress:
    on_progress(1, 2, Text.verbatim("Halfway"))
print_summary(pickle.load(sys.stdin.buffer), Audience.STUDENT, pathlib.Path("a b" * 40))
"""


def run(result, language="en", stderr=subprocess.PIPE, **variables):
    env = {**os.environ, "PYTHONIOENCODING": "utf-8", "COLUMNS": "60", "TERM": "xterm"}
    env.pop("FORCE_COLOR", None)
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, language],
        input=pickle.dumps(result),
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=env | variables,
    )
    assert (done.returncode, done.stderr or b"") == (0, b"")
    return done.stdout.decode("utf-8")


def test_the_summary_gives_score_fix_and_an_unbroken_path(make):
    text = run(make.typical())
    for part in ("Score: 25 / 100", "Gradients are never cleared", "loss.backward()", "a b" * 40):
        assert part in text
    assert "987654" not in text


def test_chinese_columns_line_up(make):
    rows = re.findall(r"^  \S.* / \d+$", run(make.typical(), "zh"), re.MULTILINE)
    assert len(rows) == 5
    assert "训练循环" in rows[2]
    assert len({cell_len(row) for row in rows}) == 1


def test_student_text_is_neither_markup_nor_escape_code_nor_log_command(make):
    words = "[red]a[/oops] :smile: \x1b[2J\x1b]0;title\x07\x9b1m\u202e " + "x ::error::y " * 20
    text = run(make.saying(words))
    assert "[red]a[/oops] :smile:" in text
    assert not re.search(r"[\x1b\x07\x9b\u202e]|^\s*::", text, re.MULTILINE)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_output_that_cannot_hold_every_character_still_gets_the_summary(make, language):
    assert "25 / 100" in run(make.typical(), language, PYTHONIOENCODING="ascii")


def test_progress_shows_on_a_terminal_and_is_then_erased(make):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    try:
        assert "Halfway" not in run(make.typical(), stderr=terminal)
        shown = os.read(screen, 65536).decode("utf-8")
    finally:
        os.close(screen)
        os.close(terminal)
    assert "1/2 Halfway" in shown
    assert shown.endswith("\x1b[2K")


def test_chinese_prose_fills_its_lines(make):
    text = run(make.saying("Adam " + "梯度没有清零，" * 12), "zh")
    first = next(line for line in text.splitlines() if "Adam" in line)
    assert 55 <= cell_len(first) <= 60
    assert "\x1f" not in text
