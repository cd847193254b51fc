"""The lesson as a course's data, as a command, and as the target of links."""

import re
import shutil
import subprocess
import sys

import pytest

from grader.authoring.lesson_checks import lesson_problems, prose_problems
from grader.authoring.release import released_course
from grader.authoring.starter import starter_files
from grader.authoring.tree import write_tree
from grader.course import Course
from grader.disclosure import Audience
from grader.lesson import lesson_page
from grader.reports import render_report
from grader.result import ItemResult, Result
from grader.text import Text

NO_DESKTOP = {"BROWSER": "false"}


@pytest.fixture
def copy(course, tmp_path):
    for name in ("assignments", "rubrics"):
        shutil.copytree(course.root / name, tmp_path / "course" / name)
    return tmp_path / "course"


def problems(root):
    course = Course(root)
    found = [*lesson_problems(course)]
    return [str(p) for p in found + [p for a in course.assignments() for p in prose_problems(a)]]


def test_the_bundled_links_and_guides_are_sound(course):
    assert problems(course.root) == []
    for assignment in course.assignments():
        has_write_up = any(item.review for item in assignment.rubric.items)
        assert len(set(assignment.guide_files.values())) == (2 if has_write_up else 0)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("rubrics/hw01.yaml", "lesson: batches", "lesson: batch", "no section `batch`"),
        ("rubrics/hw10.yaml", "lesson: generalisation", "lesson: fit", "no section `fit`"),
        ("assignments/course.yaml", "lesson: xor", "lesson: or", "no section `or`"),
        ("assignments/hw03/handout.zh.md", ".md#relu", ".md#rule", "no section `rule`"),
        ("assignments/lesson.md", "](#merging)", "](#merge)", "no section `merge`"),
        ("assignments/lesson.zh.md", "{#pitfalls}", "", "each section once"),
        ("assignments/hw05/marking.zh.md", "## seeds", "## seed", "for each criterion"),
    ],
)
def test_validate_finds_what_leads_nowhere(copy, file, old, new, said):
    (copy / file).write_text((copy / file).read_text("utf-8").replace(old, new), "utf-8")
    (problem,) = problems(copy)
    assert problem.startswith(file) and said in problem


def test_editing_the_lesson_or_a_guide_regrades_nothing(course, copy):
    for name in ("lesson.md", "lesson.zh.md", "hw05/marking.md"):
        (copy / "assignments" / name).write_text("# New")
    assert Course(copy).assignment("hw05").version == course.assignment("hw05").version


@pytest.mark.parametrize(("language", "title"), [("en", "Nine self-checks"), ("zh", "九道自测题")])
def test_a_released_course_has_it_and_prints_its_path(grade, course, tmp_path, language, title):
    write_tree(released_course([course.assignment("hw01")]), tmp_path)
    run = grade("lesson", "relu", "--course", tmp_path, "--lang", language, env=NO_DESKTOP)
    assert run.returncode == 0
    with open(re.search(r"/\S+lesson\.html", run.stdout)[0], encoding="utf-8") as file:  # noqa: PTH123
        page = file.read()
    self_checks = page.partition(f'<h2 id="self-checks">{title}</h2>')[2]
    assert self_checks.count("<details") == 9
    assert "**" not in page.partition("<main>")[2].partition("<script>")[0]


def test_an_unknown_section_or_a_course_without_a_lesson_is_explained(grade, copy):
    assert "It has: xor, layers" in grade("lesson", "nothing").stderr
    (copy / "assignments/lesson.md").unlink()
    run = grade("lesson", "--course", copy)
    assert (run.returncode, run.stderr) == (2, "Error: This course has no lesson.\n")


def test_html_in_a_lesson_stays_text(copy):
    hostile = "<img src=x onerror=alert(1)>"
    text = f"# {hostile}\n\n## {hostile} {{#a}}\n\n::: question {hostile}\n{hostile}\n:::\n"
    (copy / "assignments/lesson.md").write_text(text)
    assert "<img" not in lesson_page(Course(copy), "en")


def test_the_training_example_prints_what_the_lesson_says(course):
    blocks = [
        re.search(r"```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)[1]
        for path in course.lesson.values()
    ]
    assert len({re.sub(r"#.*", "", block) for block in blocks}) == 1
    run = subprocess.run([sys.executable, "-c", blocks[0]], capture_output=True, text=True)
    assert run.stdout == blocks[0].rpartition("# ")[2]


def test_a_local_report_leads_to_the_section_for_the_mistake(grade, put_sample, browser, tmp_path):
    run = grade("submit", put_sample("wrong/hw01/no-activation", tmp_path / "hw01"))
    assert "`grade lesson merging`" in " ".join(run.stdout.replace("│", "").split())
    page = browser.new_page()
    page.goto((tmp_path / "hw01/feedback/report.html").as_uri())
    page.locator("#first-fix").get_by_role("link", name="More layers alone").click()
    assert page.locator("h2:target").inner_text() == "More layers alone change nothing"


def test_an_items_own_section_comes_before_those_of_its_knowledge_points(grade, tmp_path):
    grade("start", "hw09", tmp_path / "hw09")
    grade("submit", tmp_path / "hw09")
    page = (tmp_path / "hw09/feedback/report.html").read_text("utf-8")
    assert ("lesson.html#experiments" in page, "lesson.html#causes" in page) == (True, False)


def test_a_handout_links_to_the_lesson_only_where_it_is(grade, course, tmp_path):
    grade("start", "hw03", tmp_path, "--lang", "zh")
    assert "](feedback/lesson.html#relu)" in (tmp_path / "handout.md").read_text("utf-8")
    assert '<h2 id="relu">' in (tmp_path / "feedback/lesson.html").read_text("utf-8")
    handout = starter_files(course.assignment("hw03"), "en")["handout.md"]
    assert b"(`grade lesson`): ReLU pieces." in handout


def test_a_report_that_is_sent_away_has_no_link():
    title = Text.verbatim("A")
    item = ItemResult(id="a", status="failed", score=0, max_score=1, title=title, knowledge=["xor"])
    page = render_report(Result(assignment="hw", title=title, items=[item]), Audience.STUDENT, "en")
    assert "lesson" not in page
