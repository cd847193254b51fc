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
    before, results = tiny.scores(), set(tiny.results())
    with tiny.start_batch(path, "--regrade", "--jobs", "1") as run:
        until(lambda: set(tiny.results()) != results)
        run.kill()
    assert all(score - before[id] in (0, 30) for id, score in tiny.scores().items())
    assert tiny.batch(path).stdout.count("->") == 20
    assert tiny.scores() == {id: score + 30 for id, score in before.items()}
    assert len(tiny.reports()) == 20
