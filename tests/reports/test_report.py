"""What the HTML report and the plain text say, and to whom."""

import html
import json
import re
import subprocess
import sys

import pytest
from msgspec.structs import replace

from grader.disclosure import Audience
from grader.errors import UserError
from grader.reports import render_report, write_outputs
from grader.reports.markup import contrasted
from grader.reports.outline import first_fix
from grader.reports.plain import item_text, summary_text
from grader.reports.templates import environment
from grader.result import Example, Finding, Result
from grader.text import Text, _

say = Text.verbatim


def read(result, audience=Audience.STUDENT, language="en", **options):
    """The words on the page."""
    body = render_report(result, audience, language, **options).split("<body>")[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def summary(result, audience=Audience.STUDENT):
    return summary_text(result, audience, "en")


everywhere = pytest.mark.parametrize("show", [read, summary])


@everywhere
def test_it_leads_with_the_score_and_then_the_first_thing_to_fix(make, show):
    words = show(make.typical())
    in_order = [
        "25 / 100",
        "Points awaiting review: 10",
        "First thing to fix",
        "Gradients are never cleared",
        "solution.py, line 31",
        "loss.backward()",
        "train(build_model(2, seed=0), 3)",
        "zero_grad()",
    ]
    places = [words.index(part) for part in in_order]
    assert places == sorted(places)


def test_the_first_fix_passes_over_blocked_items_and_grader_errors(make):
    result = make.result(
        make.item("a", make.check("blocked", blocked_by="c")),
        make.item("b", make.check("error")),
        make.item("c", make.check("limit", Finding(say("Too slow."))), hint=say("Loop less.")),
    )
    fix = first_fix(result)
    assert (fix.item.id, fix.finding.message) == ("c", say("Too slow."))
    assert "once “C” is fixed" in read(result)


@pytest.mark.parametrize("unstarted", [True, False])
def test_an_items_hint_is_the_advice_where_no_mistake_is_known(make, unstarted):
    finding, advice = Finding(say("No good."), unstarted=unstarted), say("Loop less.")
    result = make.result(make.item("a", make.check("failed", finding), hint=advice))
    assert first_fix(result).advice == [(say("General advice"), advice)]
    assert "General advice Loop less." in read(result)
    assert "General advice: Loop less." in item_text(result, "a", Audience.STUDENT, "en")


def test_points_that_a_marker_settled_are_not_a_thing_to_fix(make):
    overridden = replace(make.item("a", make.check("failed")), score=10, comment="Fine by me.")
    result = make.result(overridden, make.review("failed", score=7, comment="Line one\nLine two"))
    assert first_fix(result) is None
    assert first_fix(make.result(make.review("failed", score=0))) is None
    assert "Fine by me." in read(result)
    assert "Line two" in item_text(result, "reflection", Audience.STUDENT, "en")


def test_a_problem_comes_first_and_is_said_once(make):
    problem = say("The zip is damaged.")
    items = [make.item(name, make.check("failed", Finding(problem))) for name in "ab"]
    result = make.result(*items, problem=problem)
    assert read(result).count("The zip is damaged.") == 1
    assert "First thing to fix The zip is damaged." in read(result)
    assert "The zip is damaged." in item_text(result, "b", Audience.STUDENT, "en")


@everywhere
def test_only_full_marks_are_called_a_pass(make, show):
    passed = make.item("a", make.check())
    assert "Everything passed" in show(make.result(passed))
    assert "Every automatic check passed" in show(make.result(passed, make.review()))
    hidden = show(make.result(passed, make.item("b", make.check(), make.check("hidden"))))
    assert "Points still hidden: 10" in hidden
    assert "Every" not in hidden


@everywhere
def test_a_grader_error_is_not_blamed_on_the_student(make, show):
    words = show(make.result(make.item("a", make.check()), make.item("b", make.check("error"))))
    assert "not your fault" in words
    assert "Points not graded: 10" in words
    assert "First thing to fix" not in words


def test_an_untouched_starter_reads_as_next_steps(make):
    page = render_report(make.starter(), Audience.STUDENT, "en").split("<body>")[1]
    assert "Start here" in page
    assert not re.search(r'class="[^"]*\bbad\b', page)
    assert "Needs a fix" not in page


def test_repeats_are_dropped_and_similar_findings_folded(make):
    hint = say("Count again.")
    rows = [Finding(say(f"Row {row} is off."), hint) for row in range(10)]
    other = Finding(say("A column is missing."))
    result = make.result(
        make.item("a", make.check("failed", *rows, other), make.check("failed", rows[0]))
    )
    text = item_text(result, "a", Audience.STUDENT, "en")
    assert re.findall(r"Row (\d)", text) == ["0", "1", "2"]
    assert text.count("Count again.") == 1
    for part in ("7 more like this", "A column is missing.", "Same cause as above."):
        assert part in text
    assert "Row 9 is off." in read(result)


@pytest.mark.parametrize("audience", list(Audience))
def test_only_staff_see_the_secret_draw_and_tracebacks(make, audience, tmp_path):
    write_outputs(make.typical(), tmp_path, audience, "en")
    for name in ("report.html", "result.json"):
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert ("987654" in text) == ("staff frames" in text) == (audience is Audience.STAFF)


def test_a_guess_gets_no_verdict_while_attempts_remain(make):
    audience = Audience.STUDENT_WITH_ATTEMPTS
    right, wrong = (
        make.result(make.item("claims", make.check(*verdict, guessable=True)))
        for verdict in (["passed"], ["failed", Finding(say("It is false."))])
    )
    assert render_report(right, audience, "en") == render_report(wrong, audience, "en")
    assert summary(right, audience) == summary(wrong, audience)
    assert item_text(right, "claims", audience, "en") == item_text(wrong, "claims", audience, "en")


def test_remarks_student_and_footer(make):
    words = read(make.typical(), student="s001", remarks=[say("Late: 10% off.")])
    for part in ("s001", "Late: 10% off.", "practice inputs", "landlock", "3f2a9c1b", "ab12ab12"):
        assert part in words


def test_a_stored_result_gives_the_same_chinese_report(make):
    result = make.typical()
    page = render_report(Result.load(result.dump()), Audience.STUDENT, "zh")
    assert page == render_report(result, Audience.STUDENT, "zh")
    for part in ('<html lang="zh-Hans">', "先改这里", "没有清零梯度"):
        assert part in page


@pytest.mark.parametrize("words", ["a\n::error::x", "a\r  ::stop-commands::x", "a ##[error]x"])
def test_plain_text_holds_no_command_for_a_ci_runner(make, words):
    result = make.saying(words)
    text = summary(result) + "\n" + item_text(result, "code", Audience.STUDENT, "en")
    assert not re.search(r"^\s*::|##\[", text, re.MULTILINE)


def test_half_a_surrogate_pair_is_written_all_the_same(make, tmp_path):
    write_outputs(make.saying("a\ud800b"), tmp_path, Audience.STAFF, "en")
    assert json.loads((tmp_path / "result.json").read_bytes())["output"] == "a\ud800b"
    assert ">ab<" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_outputs_replace_a_link_and_leave_its_target_alone(make, tmp_path):
    precious = tmp_path / "precious"
    precious.write_bytes(b"keep")
    out = tmp_path / "out"
    out.mkdir()
    (out / "report.html").symlink_to(precious)
    (out / "result.json").hardlink_to(precious)
    report = write_outputs(make.typical(), out, Audience.STUDENT, "en")
    assert precious.read_bytes() == b"keep"
    assert report.read_bytes().startswith(b"<!doctype html>")
    assert sorted(path.name for path in out.iterdir()) == ["report.html", "result.json"]


def test_a_linked_folder_is_refused(make, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "feedback").symlink_to("elsewhere")
    with pytest.raises(UserError, match="is a link"):
        write_outputs(make.typical(), tmp_path / "feedback", Audience.STUDENT, "en")
    assert not list((tmp_path / "elsewhere").iterdir())


def test_an_unwritable_place_is_named_and_no_draft_is_left(make, tmp_path):
    (tmp_path / "result.json").mkdir()
    with pytest.raises(UserError, match=r"Cannot write .*result\.json"):
        write_outputs(make.typical(), tmp_path, Audience.STUDENT, "en")
    assert [path.name for path in tmp_path.iterdir()] == ["result.json"]


def test_another_page_can_build_on_the_base(tmp_path):
    (tmp_path / "page.html").write_text(
        '{% extends "base.html" %}{% block title %}{{ text }}{% endblock %}'
        '{% block content %}{{ text }} {{ _("Hint") }} {{ lazy }}{% endblock %}',
        encoding="utf-8",
    )
    template = environment("zh", tmp_path).get_template("page.html")
    page = template.render(text=say("`a<b` & c"), lazy=_("Score"))
    assert "<title>a&lt;b &amp; c</title>" in page
    assert "<code>a&lt;b</code> &amp; c 提示 得分" in page


def test_importing_the_package_loads_nothing_slow():
    code = "import sys, grader.reports.plain; print({'jinja2', 'rich', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_one_fault_seen_by_several_checks_is_shown_in_full_once(make):
    def failing(size):
        example = Example(f"f({size})", "a", "b")
        return make.check("failed", Finding(say(f"{size} is off."), example=example, mistake="m"))

    result = make.result(make.item("a", failing(3), failing(4)))
    text = item_text(result, "a", Audience.STUDENT, "en")
    assert "f(3)" in text
    assert "f(4)" not in text
    assert "Same cause as above. 4 is off." in read(result)


@pytest.mark.parametrize(
    ("value", "other", "shown"),
    [
        ("(5, -7.0, 1)", "(5, 7.0, 1)", "(5, <mark>-7.0</mark>, 1)"),
        ("<a, 1>", "<a, 2>", "&lt;a, <mark>1</mark>&gt;"),
        ("[0, 0.70000001, 1]", "[0.0, 0.7, 2]", "[0, 0.70000001, <mark>1</mark>]"),
        ("[0.73369, 0.698219]", "[0.7337, 0.6979]", "[0.73369, <mark>0.698219</mark>]"),
        ("[1, 2]", "[3, 4]", "[1, 2]"),
        ("[1, 2]", "[1, 3, 2]", "[1, 2]"),
        ("<b>", "", "&lt;b&gt;"),
    ],
)
def test_an_example_marks_where_like_values_differ(value, other, shown):
    assert contrasted(value, other) == shown
