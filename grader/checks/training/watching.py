"""`watching`, with which a check asks for observations, and what it may declare for them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from grader.checks.plugin import running_plugin
from grader.checks.training.diagnosis import mistakes_in, one_each
from grader.checks.training.reruns import finding_of
from grader.checks.verdicts import CheckFailure
from grader.course.training_mistakes import TRAINING_MISTAKES
from grader.errors import CourseError, SubmissionError
from grader.sandbox.events import FEWEST, Backward, Event, Step, confined_event, held_out_event
from grader.sandbox.session import Session
from grader.sandbox.tracing import Watch, take_trace, watched
from grader.text import _


def hold_out(*inputs: ArrayLike, unless_in: ArrayLike | None = None, fewest: int = FEWEST) -> None:
    """Declare inputs, one sample to a row, that the present check's training must not learn from.

    It takes `fewest` of them to make a mistake. Those that are also in `unless_in` do not count.
    Nothing is sent to the student's process.
    """
    shared = np.asarray([] if unless_in is None else unless_in, np.float32)
    running_plugin().trial.held_out += [
        partial(held_out_event, np.asarray(each, np.float32), shared, fewest) for each in inputs
    ]


def train_only_on(inputs: ArrayLike) -> None:
    """Declare the only inputs, one sample to a row, that the check's training may learn from."""
    running_plugin().trial.held_out.append(partial(confined_event, np.asarray(inputs, np.float32)))


@contextmanager
def watching(*, allow: Collection[str] = (), all_weights: bool = False) -> Iterator[None]:
    """Fail if student code in this block makes a training mistake, other than those in `allow`.

    With `all_weights`, to leave some of a model's weights out of the optimiser is a mistake too.
    """
    allowed = {allow} if isinstance(allow, str) else set(allow)
    for name in sorted(allowed - TRAINING_MISTAKES.keys()):
        raise CourseError(_("`{id}` is not one of the training mistakes.", id=name))
    plugin = running_plugin()
    if isinstance(plugin.link, SubmissionError):
        raise plugin.link
    trial, session = plugin.trial, plugin.link.session
    trial.allowed |= allowed
    if session.watch or not session.uses_torch:  # a rerun judges the whole check
        yield
        return
    with watched(session):
        yield
        trace = take_trace(session)
    runs = [trace.events]
    if not any(isinstance(event, Backward | Step) for event in trace.events):
        called = [plugin.link.last_call.function] if plugin.link.last_call else []
        runs.append(_while_loading(session, [*trace.names, *called]))
    held_out = [declared() for declared in trial.held_out]
    found = one_each(
        evidence
        for events in runs
        for evidence in mistakes_in([*events, *held_out], allowed)
        + [e for e in mistakes_in(events, allowed, all_weights) if e.may_be_freezing]
    )
    if findings := [finding_of(each, session, plugin.held_out.were_seen) for each in found]:
        last = findings.pop()
        trial.diagnoses += findings
        trial.was_diagnosed = True
        failure = CheckFailure(last.message, mistake=last.mistake)
        failure.where = last.where
        raise failure


def _while_loading(session: Session, names: list[str]) -> list[Event]:
    """A notebook may train in a cell of its own, and only hand the model over when it is called."""
    if all(step.kind != "needed" for step in session.plan.steps):
        return []
    with closing(session.again(is_roomy=True)) as again:
        again.watch = Watch(may_stop=False, keeps_samples=True)
        try:
            again.load()
        except SubmissionError:
            return []
        return take_trace(again, names).loading
