"""`@inside` and `@like_reference`: code of the course's that runs beside the student's."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ParamSpec

from grader.checks.bodies import Body
from grader.checks.body_calls import BodyCall
from grader.checks.compare import Tolerance, difference
from grader.checks.plugin import running_plugin
from grader.checks.verdicts import check
from grader.text import _

Arguments = ParamSpec("Arguments")


def inside(function: Callable[Arguments, Any]) -> Callable[Arguments, Any]:
    """Run this function in the student's sandbox whenever a check calls it.

    What it returns is a claim, like anything else from there: judge it in the check.
    """
    body = Body(function)

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Any:
        return running_plugin().run_body(BodyCall.of(body, arguments, options))

    vars(call)["body"] = body
    return call


def like_reference(
    item: str, *, rtol: float | None = None, atol: float | None = None, guessable: bool = False
) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """A check whose body must return, on the submission, what it returns on the reference.

    Tolerances that are left out follow the dtype and the size of the reference's numbers.
    """
    if not isinstance(item, str):
        raise TypeError('`@like_reference` needs the id of its item: `@like_reference("item-id")`')
    tolerance = Tolerance(rtol, atol, follows_size=True)

    def decorate(function: Callable[..., Any]) -> Callable[..., None]:
        body = Body(function)

        @functools.wraps(function)
        def compare(**fixtures: object) -> None:
            _compare(BodyCall.of(body, (), fixtures), item, tolerance)

        vars(compare)["reference_body"] = body
        marked: Callable[..., None] = check(item, guessable=guessable)(compare)
        return marked

    return decorate


def _compare(call: BodyCall, item: str, tolerance: Tolerance) -> None:
    plugin = running_plugin()
    call = replace(call, seed=plugin.next_seed())
    expected = plugin.references.expected(plugin.trial.context[1], item, call)
    if expected.call.seed != call.seed:
        note = _("This copy of the course has answers for the practice draw only, so it used that.")
        plugin.trial.feedback.notes.append(note)
    found = plugin.run_body(expected.call)
    if miss := difference(found, expected.value, "result", tolerance):
        miss.where = plugin.origin_of(found, miss.entry)
        miss.mistake = expected.mistake_of(found, tolerance)
        raise miss
