import pytest

from grader.errors import CourseError, UserError

GOOD = """\
title: Tiny
points: 20
items:
  - {id: code, title: Code, points: 15, knowledge: [idea]}
  - id: essay
    title: Essay
    points: 5
    review: {criteria: [{id: clear, text: Clear, points: 5}]}
mistakes:
  slip: {title: A slip, hint: Look again., items: [code]}
"""


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("points: 15", "points: lots", "at `items[0].points`: Expected `float`, got `str`"),
        ("points: 15", "points: .nan", "at `items[0].points`"),
        ("points: 15", "points: 0", "at `items[0].points`: Points must be above 0"),
        ("points: 15", "points: 16", "at `points`: The points add up to 21, not 20"),
        ("points: 15", "points: 15, public_points: 16", "at `items[0].public_points`"),
        ("points: 15", "pionts: 15", "unknown field `pionts`"),
        ("points: 20", "points: 20\npoints: 30", "line 3: the key `points` appears twice"),
        ("id: essay", "id: code", "at `items[1].id`: `code` is used twice"),
        ("[idea]", "[notion]", "`notion` is not a knowledge point"),
        ("items: [code]", "items: [cod]", "at `mistakes.slip.items`: There is no item `cod`"),
        ("text: Clear, points: 5", "text: Clear, points: 4", "at `items[1].review.criteria`"),
        ("title: Tiny", "title: 12", "at `title`: Expected some text"),
        ("title: Tiny\n", "", "missing required field `title`"),
        ("title: Tiny", "title: [Tiny", "line 2"),
        ("points: 20", "points: 20\nlimits: {call_seconds: 0}", "at `limits.call_seconds`"),
    ],
)
def test_a_faulty_rubric_is_refused_with_file_key_and_reason(tiny_course, old, new, reason):
    course = tiny_course(rubric=GOOD.replace(old, new))
    with pytest.raises(CourseError) as refusal:
        course.assignment("hw")
    assert "hw.yaml" in str(refusal.value)
    assert reason in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rubric_saved_on_windows_reads_the_same(tiny_course, encoding):
    course = tiny_course(rubric=GOOD)
    content = GOOD.replace("Tiny", "小作业").replace("\n", "\r\n").encode(encoding)
    (course.root / "rubrics/hw.yaml").write_bytes(content)
    assert str(course.assignment("hw").rubric.title) == "小作业"


def test_the_version_follows_checks_and_oracles_but_not_handouts(tiny_course):
    first = tiny_course().assignment("hw").version
    assert tiny_course(files={"assignments/hw/handout.md": "Hi"}).assignment("hw").version == first
    second = tiny_course("# corrected").assignment("hw").version
    third = tiny_course("# corrected", files={"assignments/oracles/a.py": ""}).assignment("hw")
    assert len({first, second, third.version}) == 3


@pytest.mark.parametrize("name", ["hw01", "HW01-final.zip", "作业hw01", "hw01/solution.py"])
def test_the_assignment_is_taken_from_the_name(course, tmp_path, name):
    assert course.assignment_at(tmp_path / name).id == "hw01"


@pytest.mark.parametrize("name", ["homework", "hw011", "hw01-and-hw03"])
def test_an_unclear_name_is_not_guessed(course, tmp_path, name):
    with pytest.raises(UserError, match="--assignment"):
        course.assignment_at(tmp_path / "work" / name)
