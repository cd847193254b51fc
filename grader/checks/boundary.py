"""`@inside` and `@like_reference`: code of the course's that runs beside the student's."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, ParamSpec

from grader.checks import fixtures, verdicts
from grader.checks.bodies import Body
from grader.checks.body_calls import BodyCall, origin, whereabouts
from grader.checks.compare import Tolerance, difference
from grader.checks.plugin import running_plugin
from grader.checks.student import Call, Link
from grader.errors import SubmissionError
from grader.text import _

Arguments = ParamSpec("Arguments")


def inside(function: Callable[Arguments, Any]) -> Callable[Arguments, Any]:
    """Run this function in the student's sandbox whenever a check calls it.

    What it returns is a claim, like anything else from there: judge it in the check.
    """
    body = Body(function)

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Any:
        return _run(BodyCall.of(body, arguments, options))

    vars(call)["body"] = body
    return call


def like_reference(
    item: str,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    guessable: bool = False,
    depends_on: str | None = None,
) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """A check whose body must return, on the submission, what it returns on the reference.

    Tolerances that are left out follow the dtype and the size of the reference's numbers.
    If the item that it `depends_on` fails too, this check is only blocked by it.
    """
    if not isinstance(item, str):
        raise TypeError('`@like_reference` needs the id of its item: `@like_reference("item-id")`')
    tolerance = Tolerance(rtol, atol, follows_size=True)

    def decorate(function: Callable[..., Any]) -> Callable[..., None]:
        body = Body(function)

        @functools.wraps(function)
        def compare(**arguments: object) -> None:
            with fixtures.depends_on(depends_on) if depends_on else nullcontext():
                _compare(BodyCall.of(body, (), arguments), item, tolerance)

        vars(compare)["reference_body"] = body
        marked: Callable[..., None] = verdicts.check(item, guessable=guessable)(compare)
        return marked

    return decorate


def _link() -> Link:
    link = running_plugin().link
    if isinstance(link, SubmissionError):
        raise link
    return link


def _run(call: BodyCall) -> Any:
    plugin, link, name = running_plugin(), _link(), call.body.name
    link.last_call = None
    call.load(link.session, plugin.assignment)
    plugin.held_out.before_body([*call.arguments, *call.options.values()], plugin.numbers)
    link.last_call = made = Call(name, lambda: name, is_body=True)
    call = replace(call, seed=call.seed or plugin.next_seed())
    try:
        return call.run(link.session, link.wrapper(made))
    except SubmissionError as error:
        if error.where is None:  # it was the body's own line that failed
            found = whereabouts(link.session)
            error.where = link.session.locate(found.likeliest)
            if line := found.failed_line(call.body):
                link.last_call, error.during_call = replace(made, describe=lambda: line), True
        raise


def _compare(call: BodyCall, item: str, tolerance: Tolerance) -> None:
    plugin = running_plugin()
    call = replace(call, seed=plugin.next_seed())
    expected = plugin.references.expected(plugin.trial.context[1], item, call)
    if expected.call.seed != call.seed:
        note = _("This copy of the course has answers for the practice draw only, so it used that.")
        plugin.trial.feedback.notes.append(note)
    found = _run(expected.call)
    if miss := difference(found, expected.value, "result", tolerance):
        miss.where = origin(_link().session, found, miss.entry)
        miss.mistake = expected.mistake_of(found, tolerance)
        raise miss
