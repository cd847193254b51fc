"""The first thing to fix always comes with advice, wherever it is shown."""

import pytest

from grader.disclosure import Audience
from grader.reports import render_report
from grader.reports.markup import contrasted
from grader.reports.outline import first_fix
from grader.reports.plain import summary_text
from grader.reports.terminal import print_summary
from grader.result import Example, Finding
from grader.text import Text

say = Text.verbatim


@pytest.mark.parametrize(
    ("status", "finding", "item_hint", "advice"),
    [
        (
            "failed",
            Finding(say("Off."), say("It had other weights.")),
            say("Trace it."),
            "Trace it.",
        ),
        ("failed", Finding(say("Off."), example=Example("f(1)", "2", "3")), None, "Make this call"),
        ("failed", Finding(say("Off.")), None, "Go through what the handout asks"),
        ("failed", Finding(say("Absent."), unstarted=True), None, "Read what the handout asks"),
        ("failed", Finding(say("Unread."), unjudged=True), say("Mind the sign."), "Put this right"),
        ("limit", Finding(say("Too slow.")), say("Mind the sign."), "look for a loop"),
    ],
)
def test_advice_follows_whatever_the_check_said(make, capsys, status, finding, item_hint, advice):
    result = make.result(make.item("a", make.check(status, finding), hint=item_hint))
    print_summary(result, Audience.STUDENT, None)
    page = render_report(result, Audience.STUDENT, "en")
    card = page.partition('id="first-fix"')[2].partition("</section>")[0]
    for shown in (capsys.readouterr().out, summary_text(result, Audience.STUDENT, "en"), card):
        assert "General advice" in shown and advice in shown


def test_a_finding_that_explains_leads_one_that_does_not(make):
    bare, explained = Finding(say("Off.")), Finding(say("Steps early."), say("Step last."))
    checks = make.check("failed", bare), make.check("failed", explained)
    assert first_fix(make.result(make.item("a", *checks))).finding == explained


def test_rounding_is_not_marked_as_a_difference():
    found, expected = "[-0.17152, -0.34305, -1e-05, 0.5]", "[-0.1715, -0.343, 0.0, 0.0721]"
    assert contrasted(found, expected) == "[-0.17152, -0.34305, -1e-05, <mark>0.5</mark>]"
