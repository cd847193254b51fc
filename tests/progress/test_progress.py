from datetime import UTC, datetime, timedelta

import pytest

from grader.errors import UserError
from grader.progress.history import Graded, history_file, read_history, record_mark
from grader.progress.mastery import masteries

START = datetime(2027, 3, 1, 9, tzinfo=UTC)
ITEMS = ["shapes", "parameter-count", "batch-axis", "layer-table", "build-mlp"]


NEW, SAME_NUMBERS = "hw01-00000a-1111", "hw01-00000b-1111"
RETEST = "grade start hw01 --fresh"


def attempt(hours, passed=ITEMS, **details):
    time = START + timedelta(hours=hours)
    details = {"fresh": False, "files": f"{hours}", "code": f"{hours}"} | details
    return Graded(
        course="",
        assignment="hw01",
        time=time,
        score=0,
        out_of=100,
        passed=passed,
        by_code=ITEMS[3:],
        **details,
    )


@pytest.mark.parametrize(
    ("history", "state", "next_step"),
    [
        ([], "not yet", "grade start hw01"),
        ([attempt(0, ["shapes"])], "under way", "Fix `batch-axis` in hw01"),
        ([attempt(0)], "passed once", RETEST),
        ([attempt(40)], "passed once", "After "),
        ([attempt(0), attempt(30, fresh=True)], "passed once", RETEST),
        ([attempt(0), attempt(23, variant=NEW)], "passed once", RETEST),
        ([attempt(0), attempt(30, ["shapes"], variant=NEW)], "passed once", RETEST),
        (
            [attempt(0), attempt(2, [], variant=NEW), attempt(30, variant=NEW)],
            "passed once",
            RETEST,
        ),
        ([attempt(0, variant=NEW), attempt(30, variant=SAME_NUMBERS)], "passed once", RETEST),
        ([attempt(0, variant=NEW), attempt(30)], "passed once", RETEST),
        ([attempt(0), attempt(30, variant=NEW, code="0")], "passed once", RETEST),
        ([attempt(0), attempt(24, variant=NEW)], "mastered", "None"),
        ([attempt(0), attempt(25, [], variant=NEW), attempt(26, variant=NEW)], "mastered", "None"),
    ],
)
def test_mastery_needs_new_work_on_new_numbers_a_day_later(course, history, state, next_step):
    everything = masteries(course, history, START + timedelta(hours=48))
    (batch_axes,) = [mastery for mastery in everything if str(mastery.title) == "Batch axes"]
    assert str(batch_axes.state) == state
    assert str(batch_axes.next_step).startswith(next_step)


def test_list_and_progress_show_the_best_score_and_the_note(grade, put_sample, tmp_path):
    for sample in ("hw01", "wrong/hw01/no-activation"):
        grade("submit", put_sample(sample, tmp_path / sample), "--out", tmp_path)
    grade("mark", "hw01", "with-help", "--note", "[bold]broadcasting\x1b[2J")
    (row,) = [line for line in grade("list").stdout.splitlines() if line.startswith("hw01")]
    assert "100 / 100" in row
    progress = grade("progress", env={"COLUMNS": "200"}).stdout
    assert "done with help" in progress
    assert "[bold]broadcasting" in progress
    assert "\x1b" not in progress


def test_grading_goes_on_when_the_history_cannot_be_written(grade, checkout, tmp_path):
    (tmp_path / "file").touch()
    data = {"GRADE_DATA": str(tmp_path / "file" / "data")}
    run = grade("submit", checkout / "reference/hw01", "--out", tmp_path, env=data)
    assert run.returncode == 0
    assert "not in your history" in run.stderr


def test_a_line_cut_short_loses_nothing_else(course):
    record_mark(course, "hw01", "unaided", "first")
    with history_file().open("ab") as file:
        file.write(b'\n{"type":"marked","version":1,"note":"\xe5')
    record_mark(course, "hw01", "unaided", "second")
    assert [event.note for event in read_history(course)] == ["first", "second"]


def test_format_1_opens(course):
    history_file().write_text(
        '{"type":"graded","version":1,"assignment":"hw01","time":"2027-01-02T10:00:00Z",'
        '"course":"Multilayer perceptrons and activation functions",'
        '"score":80,"out_of":100,"passed":["shapes"],"fresh":false}'
    )
    assert [(event.score, event.passed) for event in read_history(course)] == [(80, ["shapes"])]


def test_a_newer_format_is_refused(course):
    history_file().write_text('{"version":2}')
    with pytest.raises(UserError, match="newer"):
        read_history(course)


def test_a_knowledge_point_that_no_item_teaches_is_not_listed(grade, tmp_path):
    assert grade("new", "mean", cwd=tmp_path).returncode == 0
    outline = "title: Means\nlanguages: [en]\nknowledge: {sums: {title: Adding up}}\n"
    (tmp_path / "assignments/course.yaml").write_text(outline, "utf-8")
    assert grade("progress", "--course", tmp_path).stdout.startswith("This course has no knowledge")
