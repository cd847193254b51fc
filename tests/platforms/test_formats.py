import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.grading import Grader, crashed
from grader.intake import read_submission
from grader.platforms import platform_json
from grader.result import CheckResult, ItemResult, Result
from grader.text import Text

PLATFORMS = ("classroom", "classroom50", "gradescope")
TITLE = Text.verbatim("Title")


def document(platform, result, language="en"):
    return json.loads(platform_json(platform, result, language))


def result_of(*items):
    """Each item is a list of checks: (status, score, maximum)."""
    blank = ItemResult(id="", status="error", score=0, max_score=0, title=TITLE)
    return Result(assignment="hw", title=TITLE).with_items(
        [
            replace(blank, id=f"i{number}", max_score=sum(c[2] for c in checks)).with_checks(
                [
                    CheckResult(name="c", goal=TITLE, status=status, score=score, max_score=most)
                    for status, score, most in checks
                ]
            )
            for number, checks in enumerate(items)
        ]
    )


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("kind", ["perfect", "partly right", "unreadable"])
def test_each_format_keeps_its_contract(grade, put_work, contracts, tmp_path, platform, kind):
    work = tmp_path / "hw10.zip" if kind == "unreadable" else tmp_path / "hw10"
    if kind == "unreadable":
        work.write_bytes(b"PK\x03\x04 and no more")
    else:
        put_work("hw10" if kind == "perfect" else "wrong/hw10/endpoints-only", work)
    done = grade("submit", work, "--format", platform, "--out", tmp_path / "out")
    score, most = getattr(contracts, platform)(json.loads(done.stdout))
    true_score = json.loads((tmp_path / "out/result.json").read_bytes())["score"]
    assert done.returncode == ["perfect", "partly right", "unreadable"].index(kind)
    assert most == (85 if platform == "gradescope" else 100)
    assert score == (int(true_score) if platform == "classroom50" else true_score)
    assert {"perfect": score == 85, "partly right": 0 < score < 85, "unreadable": score == 0}[kind]


def test_a_failure_of_the_grader_is_a_grade_nowhere(course, contracts):
    partly_broken = result_of([("passed", 10, 10)], [("error", 0, 10)])
    for result in (crashed(course.assignment("hw10"), "a secret line"), partly_broken):
        assert platform_json("classroom50", result, "en") == b""
        assert contracts.classroom(document("classroom", result)) == (0, 0)
        assert document("classroom", result)["status"] == "error"
        assert contracts.gradescope(document("gradescope", result)) == (0, 0)
        assert "not a grade" in document("gradescope", result)["output"]
        assert not any(b"secret" in platform_json(name, result, "en") for name in PLATFORMS)


@given(st.lists(st.tuples(st.integers(1, 3000), st.integers(0, 3000)), min_size=1, max_size=6))
def test_whole_points_are_full_only_if_nothing_was_lost(contracts, hundredths):
    checks = [
        [("failed" if lost else "passed", max(most - lost, 0) / 100, most / 100)]
        for most, lost in hundredths
    ]
    score, most = contracts.classroom50(document("classroom50", result_of(*checks)))
    assert (score == most) == (not any(lost for _most, lost in hundredths))


def test_a_loss_too_small_to_print_is_still_a_loss(contracts):
    result = result_of([("failed", 9.999, 10)])
    assert contracts.classroom50(document("classroom50", result)) == (9, 10)


def test_hidden_points_are_named_and_never_pass(contracts):
    result = result_of([("passed", 4, 4), ("hidden", 0, 16)], [("hidden", 0, 30)])
    new, old = document("classroom50", result), document("classroom", result)
    assert contracts.classroom50(new) == contracts.classroom(old) == (4, 50)
    assert [(test["test-name"], test["passed"]) for test in new["tests"]] == [
        ("Title", True),
        ("Points still hidden: 46", False),
    ]
    assert old["status"] == "pass"


def test_a_late_penalty_from_the_server_reaches_the_score(contracts):
    result = result_of([("passed", 10, 10)])
    late = replace(result, adjustment=-2.5).with_items(result.items)
    assert contracts.classroom(document("classroom", late)) == (7.5, 10)
    assert document("classroom50", late)["score"] == 7


@pytest.mark.parametrize("language", ["en", "zh"])
def test_gradescope_shows_true_false_verdicts_only_once_published(
    course, put_work, tmp_path, language
):
    put_work("wrong/hw10/overclaim", put_work("hw10", tmp_path / "wrong"))
    with Grader(course, own_work=True) as grader:
        right, wrong = (
            document("gradescope", grader.grade("hw10", read_submission(folder), b"k"), language)
            for folder in (put_work("hw10", tmp_path / "right"), tmp_path / "wrong")
        )

    def tests(results, visibility):
        return [test for test in results["tests"] if test["visibility"] == visibility]

    assert right["score"] > wrong["score"]
    assert right["output"] == wrong["output"]
    assert tests(right, "visible") == tests(wrong, "visible")
    assert [test["status"] for test in tests(right, "after_published")] == ["passed"]
    assert [test["status"] for test in tests(wrong, "after_published")] == ["failed"]
