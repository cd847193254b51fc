"""`grade batch --regrade` grades everything again, though nothing that it can see has changed."""

import pytest


@pytest.fixture
def graded_wrongly(tiny, monkeypatch):
    """A class whose `square` was failed by something outside the course, since put right."""
    square = "    expect(student.square"
    tiny.edit_checks(square, f"    import os; assert 'BROKEN' not in os.environ\n{square}")

    def grade_class(size):
        with monkeypatch.context() as broken:
            broken.setenv("BROKEN", "1")
            tiny.batch(path := tiny.slow_class(size))
        return path

    return grade_class


def test_it_lists_the_scores_that_moved_once(tiny, graded_wrongly):
    path = graded_wrongly(2)
    assert "->" not in tiny.batch(path).stdout
    assert tiny.scores() == {"s000": 0, "s001": 50}
    said = " ".join(tiny.batch(path, "--regrade").stdout.split())
    assert "s000 0 -> 30 s001 50 -> 80" in said
    assert tiny.scores() == {"s000": 30, "s001": 80}
    assert "No automatic score moved" in tiny.batch(path, "--regrade").stdout
    assert tiny.count("attempts") == 2


def test_a_kill_leaves_every_grade_and_the_next_run_finishes(tiny, graded_wrongly, until):
    path = graded_wrongly(20)
    before = tiny.scores()
    with tiny.start_batch(path, "--regrade", "--jobs", "1") as run:
        until(lambda: tiny.count("regrades WHERE version NOT NULL"))
        run.kill()
    assert tiny.scores() == before
    assert tiny.batch(path).stdout.count("->") == 20
    assert tiny.scores() == {id: score + 30 for id, score in before.items()}
    assert len(tiny.reports()) == 20


def test_closed_grades_stay_until_a_regrade_is_applied(tiny):
    path = tiny.slow_class(2)
    tiny.batch(path)
    before = tiny.scores()
    tiny.run("policy", tiny.out, "lab1", "--due", "2020-01-01 12:00", "--zone", "UTC")
    tiny.edit_checks("    expect(student.square", "    assert False\n    expect(student.square")
    assert "grade regrade" in tiny.batch(path).stdout
    assert tiny.batch(path, "--regrade").stdout.count("-30%") == 2
    tiny.run("regrade", tiny.out, "lab1", "--discard")
    assert tiny.run("regrade", tiny.out, "lab1").stdout.count("-30%") == 2
    assert tiny.scores() == before
    tiny.run("regrade", tiny.out, "lab1", "--apply")
    assert tiny.scores() == {id: score - 30 for id, score in before.items()}
    assert "grade regrade" not in tiny.batch(path).stdout
