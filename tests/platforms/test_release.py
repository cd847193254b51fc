import json
import re
import shutil
import zipfile

import polib
import pytest

from grader.authoring.release import write_new_folder
from grader.authoring.translations import texts_in_python
from grader.course import Course
from grader.grading import Grader
from grader.intake import read_submission
from grader.platforms.bundles import classroom50_files

SECRET = "canary-4f1c"


@pytest.fixture
def own_course(tmp_path, grade):
    root = tmp_path / "course"
    root.mkdir()
    assert grade("new", "hw", cwd=root).returncode == 0
    return root


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def test_nothing_secret_of_the_bundled_course_is_public(released, course, checkout, tmp_path):
    write_new_folder(classroom50_files(course.assignment("hw05"), "en"), tmp_path / "hw05")
    public = contents(released) | contents(tmp_path)
    secrets = [
        *course.folder.rglob("*hidden*.py"),
        *course.folder.glob("oracles/*.py"),
        *checkout.glob("reference/**/*.py"),
        *checkout.glob("grader/authoring/scaffold/reference/**/*.py"),
    ]
    assert len(secrets) > 50
    assert not {path.read_bytes() for path in secrets} & set(public.values())
    tops = {released, *tmp_path.iterdir()}
    names = [str(path.relative_to(top)) for top in tops for path in top.rglob("*")]
    names = [name for name in names if not name.endswith("grader/checks/references.py")]  # engine
    for word in ("hidden", "oracles", "reference", "bundled", "scaffold", ".key", ".pyc"):
        assert not [name for name in names if word in name]
    hidden = {
        name
        for path in course.folder.rglob("test_hidden*.py")
        for name in re.findall(rb"def (test_\w+)", path.read_bytes())
    }
    shown = b"".join(data for path, data in public.items() if path.name.startswith("test_"))
    habits = b"".join(data for path, data in public.items() if path.name.endswith(".habits.json"))
    assert habits
    assert not [name for name in hidden if name in habits and name not in shown]
    keys = {
        json.loads(data)["key"] for path, data in public.items() if path.name == "settings.json"
    }
    assert keys == {"cHJhY3RpY2U="}  # "practice"


def test_only_released_texts_are_translated(released, course):
    catalogues = list(released.glob("assignments/**/*.po"))
    translated = {entry.msgid for path in catalogues for entry in polib.pofile(path)}
    public = set(texts_in_python(released.glob("assignments/**/*.py")))
    rubrics = " ".join(" ".join(p.read_text("utf-8").split()) for p in released.glob("rubrics/*"))
    hidden = set(texts_in_python(course.folder.rglob("*hidden*.py"))) - public
    assert len(hidden) > 50
    assert not [text for text in hidden & translated if text not in rubrics]


def test_whatever_is_not_listed_stays_behind(own_course, grade, tmp_path):
    for name in [
        "assignments/course.yaml",
        "rubrics/hw.yaml",
        "assignments/hw/test_hidden.py",
        "assignments/hw/notes.md",
        "assignments/hw/unused.py",
        "assignments/common/unused.py",
        "assignments/oracles/answer.py",
        "assignments/hw/starter/.solution.py.swp",
        "assignments/hw/locale/zh/hw.po",
        "reference/hw/solution.py",
        "grades/key",
    ]:
        add(own_course / name, f"# {SECRET}")
    add(own_course / "assignments/hw/test_hidden.py", f'def say(_):\n    return _("{SECRET}")')
    add(own_course / "assignments/hw/locale/zh/hw.po", f'msgid "{SECRET}"\nmsgstr "{SECRET}"')
    assert grade("release", tmp_path / "out/release", cwd=own_course).returncode == 0
    bundle = grade("bundle", "classroom50", "hw", "--out", tmp_path / "out/c50", cwd=own_course)
    assert bundle.returncode == 0
    assert not [
        path for path, data in contents(tmp_path / "out").items() if SECRET.encode() in data
    ]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("from oracles import answer", "may not import assignments/oracles/answer.py"),
        ("open(__file__[:-14] + 'data.csv').close()", "data.csv"),
        (
            '@check("{item}")\ndef test_data():\n    """Reads."""\n'
            "    open(__file__[:-14] + 'data.csv').close()",
            "do not work without the rest",
        ),
    ],
)
def test_public_checks_that_need_more_are_refused(own_course, grade, tmp_path, code, reason):
    item = Course(own_course).assignment("hw").rubric.items[0].id
    add(own_course / "assignments/oracles/answer.py", "")
    add(own_course / "assignments/hw/data.csv", "")
    add(own_course / "assignments/hw/test_public.py", code.format(item=item))
    done = grade("release", tmp_path / "out", cwd=own_course)
    assert done.returncode == 2
    assert reason in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_link_to_the_answer_is_refused(own_course, grade, tmp_path):
    link = own_course / "assignments/hw/starter/example.py"
    link.symlink_to(own_course / "reference/hw/solution.py")
    done = grade("release", tmp_path / "out", cwd=own_course)
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "starter/example.py is a link" in done.stderr


def test_only_an_empty_folder_or_clone_is_written_to(own_course, grade, tmp_path):
    out = tmp_path / "out"
    add(out / ".git/HEAD", "ref: refs/heads/main")
    add(out / ".old/test_hidden.py", SECRET)
    before = contents(out)
    refused = grade("release", out, cwd=own_course)
    assert (refused.returncode, contents(out)) == (2, before)
    assert "already holds `.old`" in refused.stderr
    shutil.rmtree(out / ".old")
    assert grade("release", out, cwd=own_course).returncode == 0


def test_a_week_can_be_released_alone(grade, tmp_path):
    done = grade("release", tmp_path, "--assignment", "hw03", "--notebook", "--lang", "zh")
    assert done.returncode == 0
    assert Course(tmp_path).ids == ["hw03"]
    assert [path.name for path in tmp_path.glob(".github/workflows/*")] == ["grade-hw03.yml"]
    assert (tmp_path / "hw03/solution.ipynb").is_file()
    assert "隐藏检查" in (tmp_path / "README.md").read_text("utf-8")


def test_a_student_solves_a_released_assignment(released, grade, put_work, tmp_path):
    copy = shutil.copytree(released, tmp_path / "class")
    assert grade("submit", "hw01", "--course", ".", cwd=copy).returncode == 1
    put_work("hw01", copy / "hw01")
    done = grade("submit", "hw01", "--course", ".", cwd=copy)
    assert done.returncode == 0
    for shown in (done.stdout, (copy / "hw01/feedback/report.html").read_text("utf-8")):
        assert "Points still hidden: 90" in shown
        assert "Everything passed" not in shown
        assert "Every automatic check passed" not in shown


def test_public_checks_say_the_same_in_both_languages_once_released(released, course, checkout):
    def public_checks(root):
        with Grader(Course(root), own_work=True) as grader:
            results = [
                grader.grade("hw03", read_submission(folder))
                for folder in (checkout / "reference/hw03", released / "hw03")
            ]
        for result in results:
            for item in result.items:
                item.checks = [check for check in item.checks if check.public]
        stored = [json.loads(result.dump())["items"] for result in results]
        return [(item["title"], item["hint"], item["checks"]) for items in stored for item in items]

    assert public_checks(released) == public_checks(course.root)


def test_the_gradescope_key_is_secret_and_lasts(own_course, grade, tmp_path):
    def key(name, user):
        out, data = tmp_path / name, {"GRADE_DATA": str(tmp_path / user)}
        done = grade("bundle", "gradescope", "hw", "--out", out, cwd=own_course, env=data)
        assert done.returncode == 0
        return json.loads(zipfile.Path(out, "settings.json").read_bytes())["key"]

    first = key("a.zip", "teacher")
    assert len(first) == 44
    assert key("b.zip", "teacher") == key("a.zip", "assistant") == first
    assert key("c.zip", "stranger") != first


@pytest.mark.parametrize(
    ("settings", "reason"), [("[", "not the autograder"), ('{"version": 2}', "newer")]
)
def test_another_zip_is_not_overwritten(own_course, grade, settings, reason):
    out = own_course / "hw-gradescope.zip"
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("settings.json", settings)
    before = out.read_bytes()
    done = grade("bundle", "gradescope", "hw", cwd=own_course)
    assert (done.returncode, out.read_bytes()) == (2, before)
    assert reason in done.stderr
