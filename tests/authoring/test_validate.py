import pytest

from grader.authoring.new import add_assignment
from grader.authoring.validate import problems_by_assignment
from grader.course import Course
from grader.errors import UserError

RIGHT = "reference/avg/solution.py"
WRONG = "reference/wrong/avg/sum-not-divided.diff"
HIDDEN = "assignments/avg/test_hidden.py"
PUBLIC = "assignments/avg/test_public.py"


def problems(root):
    ((_id, found),) = problems_by_assignment(Course(root), ["avg"], key_count=8, jobs=1)
    return "\n".join(map(str, found))


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        (RIGHT, "len(values)", "3", "reference/avg: It loses points on `mean`"),
        (RIGHT, " / len(values)", "", "wrongly said to have: sum-not-divided"),
        (WRONG, "+    return sum", "+    return max", "Its mistake is not named"),
        (WRONG, "+    return sum(values)", "+    return sum(values) / len(values)", "no points"),
        (WRONG, "score: 0", "score: 20", "divided.diff: It should get 20 points, but gets 0."),
        (RIGHT, "sum(values)", "sum([*values])", "divided.diff, line 4: These lines should occur"),
        ("assignments/avg/starter/solution.py", "raise NotImplementedError", "return 3", "gets 20"),
        (HIDDEN, "(2, 1, 20)", "(2, 1, 0)", "ZeroDivisionError"),
        (HIDDEN, "(2, 1, 20)", "(draw.choice([1, 2]),)", "sum-not-divided"),
        (HIDDEN, '"sum-not-divided"', '"unknown"', "The rubric has no mistake `unknown`"),
        (HIDDEN, "    for length", "    0 and fail('', mistake='x')\n    for length", "line 9"),
        (HIDDEN, "def test_any", "def any", "line 7: `any_list` would never run"),
        (WRONG, "score: 0", "", "add `score: 0`"),
        (HIDDEN, '@check("mean")', '@check("median")', "There is no item `median`"),
        (HIDDEN, '@check("mean")\n', "", "It needs `@check"),
        (HIDDEN, "from grader.checks", "from grader.cheques", "grader.cheques"),
        (PUBLIC, "from grader", "import avg.test_hidden\nfrom grader", "may not import"),
        ("assignments/course.yaml", "[en]", "[en, zh]", "handout.zh.md is missing"),
        ("assignments/course.yaml", "[en]", "[en, zh]", "same placeholders: The mean of a list"),
    ],
)
def test_a_faulty_assignment_is_reported(tmp_path, file, old, new, complaint):
    add_assignment(tmp_path, "avg")
    edit(tmp_path / file, old, new)
    assert complaint in problems(tmp_path)


def test_every_mistake_needs_a_sample(tmp_path):
    add_assignment(tmp_path, "avg")
    (tmp_path / WRONG).unlink()
    assert problems(tmp_path) == "reference/wrong/avg/sum-not-divided.diff is missing."


def test_a_scaffold_validates_in_a_course_with_two_languages(tmp_path):
    (tmp_path / "assignments").mkdir()
    (tmp_path / "assignments/course.yaml").write_text("title: Mine\nlanguages: [en, zh]\n")
    add_assignment(tmp_path, "avg")
    assert problems(tmp_path) == ""
    assert "Mine" in (tmp_path / "assignments/course.yaml").read_text()


@pytest.mark.parametrize("name", ["avg", "../up", "Two Words", "oracles"])
def test_new_refuses_a_taken_or_unusable_id(tmp_path, name):
    add_assignment(tmp_path, "avg")
    with pytest.raises(UserError):
        add_assignment(tmp_path, name)


def test_samples_can_be_written_out_and_submitted(grade, tmp_path):
    add_assignment(tmp_path, "avg")
    grade("validate", "--write-samples", "samples", cwd=tmp_path)
    run = grade("submit", "samples/wrong/avg/sum-not-divided", "--course", ".", cwd=tmp_path)
    assert "The sum was not divided" in run.stdout


def test_the_command_exits_1_on_a_problem(grade, tmp_path):
    add_assignment(tmp_path, "avg")
    edit(tmp_path / "rubrics/avg.yaml", "\npoints: 100", "\npoints: 90")
    run = grade("validate", cwd=tmp_path)
    assert run.returncode == 1
    assert "avg.yaml: at `points`: The points add up to 100, not 90." in run.stdout
