"""The fixtures that checks ask for. Session scope lasts for one submission."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, TypeVar

import pytest

from grader.checks.draws import Draw, derive_seed
from grader.checks.plugin import Plugin, running_plugin
from grader.checks.student import Student
from grader.checks.training.watching import hold_out
from grader.checks.verdicts import Blocked
from grader.course import Numbers
from grader.errors import SubmissionError
from grader.figures import Figure
from grader.intake import Answer, Submission, read_answers, read_table, read_text
from grader.result import Feedback
from grader.text import Text, as_text

Parsed = TypeVar("Parsed")


class Files:
    """The submission's files as they were handed in, whatever its code does to its own copy."""

    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._parsed: dict[object, Any] = {}

    def answers(self, name: str = "answers.yaml") -> Answer:
        return self._once(name, lambda: read_answers(self._submission, name))

    def table(self, name: str, columns: Sequence[str]) -> list[Answer]:
        """One answer per row of a CSV file: `row["seed"].integer()`."""
        rows = self._once((name, *columns), lambda: read_table(self._submission, name, columns))
        return list(rows)

    def text(self, name: str) -> str:
        return read_text(self._submission, name)

    def _once(self, key: object, parse: Callable[[], Parsed]) -> Parsed:
        """Several checks read the same file."""
        if key not in self._parsed:
            self._parsed[key] = parse()
        parsed: Parsed = self._parsed[key]
        return parsed


class Report:
    """Adds evidence to the student's report, whether or not the check passes."""

    def __init__(self, feedback: Feedback) -> None:
        self._feedback = feedback

    def figure(self, figure: Figure) -> None:
        self._feedback.figures.append(figure)

    def note(self, message: Text | str) -> None:
        self._feedback.notes.append(as_text(message))


class Part:
    """Each `with part():` block is an equal share of the check, and fails on its own."""

    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._is_open = False

    @contextmanager
    def __call__(self) -> Iterator[None]:
        if self._is_open:  # the outer one would earn its share whatever the inner ones found
            raise RuntimeError("One `with part():` cannot be inside another.")
        self._plugin.trial.parts += 1
        self._is_open = True
        try:
            yield
        except BaseException as error:
            if not self._plugin.is_verdict(error):
                raise
            self._plugin.trial.misses.append(self._plugin.miss(error))
        finally:
            self._is_open = False


@contextmanager
def depends_on(item: str) -> Iterator[None]:
    """A failure in this block belongs to `item`, and only blocks the present check.

    If `item` turns out to pass, the failure is reported here after all.
    """
    misses = running_plugin().trial.misses
    before = len(misses)
    try:
        yield
    except SubmissionError as error:
        raise Blocked(item, error) from None
    finally:
        for miss in misses[before:]:  # those of parts in this block, which do not raise
            miss.blocked_by = miss.blocked_by or item


@pytest.fixture(scope="session")
def student() -> Student:
    link = running_plugin().link
    if isinstance(link, SubmissionError):
        raise link
    return Student(link)


@pytest.fixture(scope="session")
def files() -> Files:
    return Files(running_plugin().submission)


@pytest.fixture(scope="session")
def answers(files: Files) -> Answer:
    return files.answers()


@pytest.fixture(scope="session")
def variant() -> Numbers:
    """The numbers in this learner's handout, as plain data."""
    return deepcopy(running_plugin().numbers)


@pytest.fixture
def draw() -> Draw:
    trial = running_plugin().trial
    if not trial.keyed:
        raise RuntimeError("`draw` is secret only where a check or fixture has it as a parameter.")
    made = Draw(derive_seed(trial.key, *trial.context))
    made.on_hold_out = hold_out
    return made


@pytest.fixture
def part() -> Part:
    return Part(running_plugin())


@pytest.fixture
def report() -> Report:
    return Report(running_plugin().trial.feedback)
