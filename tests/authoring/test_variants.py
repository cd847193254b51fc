"""Variants from `grade start` to a result, and the comments that place their numbers."""

import json
import shutil

import pytest

from grader.authoring.release import released_course, write_new_folder
from grader.authoring.starter import starter_files
from grader.authoring.variants import require_sound_variants
from grader.course import Course
from grader.course.placeholders import fill_file
from grader.errors import CourseError
from grader.grading import Grader
from grader.intake import Submission
from grader.intake.handed_out import HandedOut
from grader.intake.variants import markers_in
from grader.samples import samples_of, written_by

SCOPES = {"n": 3, "rate": 0.5}, {"n": 12, "rate": 2.0}


@pytest.fixture(scope="module")
def hw01(course):
    return course.assignment("hw01")


@pytest.mark.parametrize(
    ("file", "text", "default", "varied"),
    [
        (
            "a.md",
            "W3, 0.3, 300, 3. <!-- vary: n -->\n",
            "W3, 0.3, 300, 3.\n",
            "W3, 0.3, 300, 12.\n",
        ),
        ("a.md", "共3个 <!-- vary: n -->\r\n", "共3个\r\n", "共12个\r\n"),
        (
            "a.md",
            "3\n\n<!-- vary: n -->\n\n  a\n  3\n\n3",
            "3\n\n  a\n  3\n\n3",
            "3\n\n  a\n  12\n\n3",
        ),
        ("a.md", "a\n\n<!-- variant only: Use\n{n}. -->\n\nb", "a\n\nb", "a\n\nUse\n12.\n\nb"),
        ("a.yaml", "a: [3, 0.5]  # vary: [n, rate]", "a: [3, 0.5]", "a: [12, 2]"),
        ("a.py", "a = 3, 0.5  # vary: n, rate", "a = 3, 0.5", "a = 12, 2.0"),
    ],
)
def test_comments_place_the_numbers(file, text, default, varied):
    assert fill_file(text.encode(), file, None).decode() == default
    assert fill_file(text.encode(), file, SCOPES).decode() == varied


@pytest.mark.parametrize("line", ["3 or 3  # vary: n", "4  # vary: n", "3  # vary: m"])
def test_a_comment_that_does_not_fit_is_refused_with_its_line(line):
    with pytest.raises(CourseError, match=r"a\.py, line 2"):
        fill_file(f"first\n{line}".encode(), "a.py", SCOPES)


def test_a_name_stands_for_the_same_numbers_in_every_release(hw01):
    assert hw01.variants.of(" Ａnn ") == hw01.variants.of("ann")
    assert hw01.variants.of("ann").name == "hw01-48c714-6af4"


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("notebook", [False, True])
def test_each_file_alone_names_its_variant(hw01, language, notebook):
    variant = hw01.variants.numbered(1)
    files = starter_files(hw01, language, notebook, variant=variant)
    assert "{inputs}→{hidden}→{outputs}".format(**variant.numbers) in files["answers.yaml"].decode()
    for name, content in files.items():
        assert b"vary:" not in content
        assert markers_in(hw01, Submission({name: content})).variant == variant.name
    if notebook:  # it outlasts the deletion of the handout's cell
        cells = json.loads(files["solution.ipynb"])["cells"]
        assert variant.name in cells[1]["source"][0]


def test_a_retest_in_a_folder_below_does_not_change_the_numbers(hw01):
    reference = samples_of(hw01)[0]
    retest = reference.submission(hw01.variants.numbered(1)).files
    files = {**reference.submission().files, **{f"hw01/{n}": data for n, data in retest.items()}}
    assert markers_in(hw01, Submission(files)).variant == ""


def test_answers_decide_and_an_unknown_name_is_no_grade(course, hw01):
    first, second = map(hw01.variants.numbered, (1, 2))
    files = dict(samples_of(hw01)[0].submission(first).files)
    files["solution.py"] = files["solution.py"].replace(first.name.encode(), second.name.encode())
    with Grader(course, own_work=True) as grader:
        result = grader.grade("hw01", Submission(files))
        assert (result.score, result.other_variants) == (100, [second.name])
        assert [note.where.file for note in result.notes] == ["solution.py"]
        unknown = {"answers.yaml": files["answers.yaml"].replace(b"-000001-", b"-000003-")}
        assert grader.grade("hw01", Submission(unknown)).has_error
        plain = grader.grade("hw01", samples_of(hw01)[0].submission())
        assert plain.code_hash == result.code_hash != ""


def test_fresh_numbers_never_mix_with_other_work(grade, tmp_path):
    def contents(name):
        return {path.name: path.read_bytes() for path in (tmp_path / name).glob("*.*")}

    grade("start", "hw01", cwd=tmp_path)
    grade("start", "hw01", "--fresh", cwd=tmp_path)
    default, fresh = contents("hw01"), contents("hw01-2")
    assert b"variant: hw01-" in fresh["answers.yaml"]
    assert grade("start", "hw01", "hw01", "--fresh", cwd=tmp_path).returncode == 2
    (tmp_path / "hw01-2/answers.yaml").unlink()
    grade("start", "hw01", "hw01-2", cwd=tmp_path)
    assert (contents("hw01"), contents("hw01-2")) == (default, fresh)


def test_own_numbers_work_in_a_release_and_replace_only_an_untouched_starter(grade, hw01, tmp_path):
    released = released_course([hw01])
    assert not any("hidden" in name or "reference" in name for name in released)
    write_new_folder(released, tmp_path / "course")
    own = "--student", "ann", "--course", tmp_path / "course"
    for folder in ("blank", "begun"):
        grade("start", "hw01", tmp_path / folder)
    (tmp_path / "begun/answers.yaml").write_text("batch_axis: 0")
    assert grade("start", "hw01", tmp_path / "begun", *own).returncode == 2
    assert (tmp_path / "begun/answers.yaml").read_text() == "batch_axis: 0"
    assert grade("start", "hw01", tmp_path / "blank", *own).returncode == 0
    result = grade("submit", tmp_path / "blank", "--assignment", "hw01", "--json", *own[2:])
    assert json.loads(result.stdout)["variant"] == hw01.variants.of("ann").name


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("variant.py", "rng.sample", "Random().sample", "randomness"),
        ("variant.py", "rng.sample", "rng.simple", "variant.py, line 10"),
        ("variant.py", '{"batch": batch, ', "{", "same names"),
        ("handout.zh.md", "<!-- vary: batch, ", "<!-- vary: ", "`batch` varies"),
    ],
)
def test_validation_refuses_unsound_variants(hw01, tmp_path, file, old, new, reason):
    write_new_folder(released_course([hw01]), tmp_path)
    shutil.rmtree(tmp_path / "assignments/hw01/starter")
    path = tmp_path / "assignments/hw01" / file
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(CourseError, match=reason):
        require_sound_variants(Course(tmp_path).assignment("hw01"))


def test_a_samples_script_makes_its_table():
    files = {"solution.py": b"open('t.csv', 'w').write('new')", "t.csv": b"old", "u.csv": b"old"}
    assert written_by(files, "t.csv") == {"t.csv": "new"}
    with pytest.raises(CourseError, match=r"u\.csv"):
        written_by(files, "u.csv")


def test_no_line_of_a_variants_handout_passes_for_a_students_own_words(course):
    hw04 = course.assignment("hw04")
    handout = starter_files(hw04, "zh", variant=hw04.variants.numbered(7))["handout.md"]
    assert HandedOut.of(hw04).has_text(handout.decode())
