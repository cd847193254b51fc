"""Own numbers through the real server and commands, on the tiny course with variants added."""

import io
import zipfile

import pytest

from grader.course import Course
from grader.gradebook import Gradebook, Student
from grader.gradebook.access import Access, Person
from grader.gradebook.own_numbers import are_theirs
from grader.operations import Context
from grader.operations.own_numbers import variant_for
from grader.operations.rules import register

FILES = {
    "variant.py": 'DEFAULTS = {"n": 4}\nnumbers = lambda rng: {"n": rng.randint(5, 10**6)}\n',
    "handout.md": "# Tiny\n\nDouble 4. <!-- vary: n -->\n",
    "starter/answers.yaml": "twice: TODO\n",
    "test_hidden.py": '''
from grader.checks import check, expect


@check("twice")
def test_twice(answers, variant):
    """It is twice the number."""
    expect(answers["twice"].integer(), 2 * variant["n"])
''',
}


@pytest.fixture
def tiny(tiny):
    for name, text in FILES.items():
        (tiny / "assignments/tiny" / name).parent.mkdir(exist_ok=True)
        (tiny / "assignments/tiny" / name).write_text(text)
    rubric = "title: Twice\npoints: 10\nitems: [{id: twice, title: Twice, points: 10}]"
    (tiny / "rubrics/tiny.yaml").write_text(rubric)
    return tiny


@pytest.fixture
def solved(tiny):
    """Right answers on the numbers of this id, or on the defaults."""
    variants = Course(tiny).assignment("tiny").variants

    def files(owner=None):
        variant = variants.of(owner) if owner else variants.default
        marker = f"variant: {variant.name}\n" if owner else ""
        return {"answers.yaml": f"{marker}twice: {2 * variant.numbers['n']}\n".encode()}

    return files


def test_the_server_gives_own_numbers_and_takes_no_others(serve, grade, tiny, solved, tmp_path):
    server, folder = serve(), tmp_path / "grades"
    with Gradebook(folder) as book:
        tokens = {}
        for id in ("ann", "bo"):
            book.roster.enrol(Student(id), who="test")
            tokens[id] = Access(book).issue(Person("student", id), who="test")
    ann, bo = (server.user(tokens[id]) for id in ("ann", "bo"))
    bo.hand_in(solved())
    assert "may keep" in grade("policy", folder, "tiny", "--own-numbers").stdout

    login = {"GRADE_SERVER": server.url, "GRADE_TOKEN": tokens["ann"]}
    run = grade("start", "tiny", cwd=tmp_path, env=login)  # with no copy of the course
    assert run.returncode == 0, run.stderr
    own = Course(tiny).assignment("tiny").variants.of("ann")
    assert f"Double {own.numbers['n']}.\n" in (tmp_path / "tiny/handout.md").read_text()
    assert f"Double {own.numbers['n']}." in ann.get("/assignments/tiny").text
    with zipfile.ZipFile(io.BytesIO(ann.get("/assignments/tiny/starter").content)) as starter:
        assert own.name.encode() in starter.read("tiny/answers.yaml")
    untouched = {"answers.yaml": (tmp_path / "tiny/answers.yaml").read_bytes()}
    assert "`answers.yaml`: It is empty, or still the starter" in ann.upload(untouched).text

    for files in (solved(), solved("bo")):
        assert own.name in ann.upload(files).json()["error"]
    mistyped = {"answers.yaml": solved("ann")["answers.yaml"].replace(b"\n", b"0\n", 1)}
    assert "no such numbers" in ann.upload(mistyped).text
    assert ann.get("/api/assignments/tiny").json()["attempts_left"] == 10
    result = ann.result(ann.hand_in(solved("ann")))
    assert (result["score"], result["variant"]) == (10, own.name)

    bo.hand_in({"answers.yaml": solved()["answers.yaml"] + b"# again\n"})
    assert bo.upload(solved("ann")).is_client_error
    with Gradebook(folder) as book:
        assert [(each.state, each.score) for each in book.grades("tiny")] == [("final", 10)] * 2


def test_a_batch_lists_work_on_other_numbers(grade, tiny, solved, tmp_path):
    for id, owner in (("ann", "ANN"), ("bo", "ann"), ("cy", None)):
        (tmp_path / "in" / id).mkdir(parents=True)
        (tmp_path / "in" / id / "answers.yaml").write_bytes(solved(owner)["answers.yaml"])
    folder = tmp_path / "grades"

    def batch():
        options = "--assignment", "tiny", "--out", folder, "--course", tiny, "--jobs", 1
        return grade("batch", tmp_path / "in", *options).stdout

    def states():
        with Gradebook(folder) as book:
            assert {each.score for each in book.grades("tiny")} == {10}
            return [each.state for each in book.grades("tiny")]

    batch()
    assert states() == ["final"] * 3
    assert "bo, cy" in grade("policy", folder, "tiny", "--own-numbers").stdout
    assert states() == ["final", "other-numbers", "other-numbers"]
    assert batch().partition("Not on their own numbers:")[2].split()[:2] == ["bo", "cy"]
    grade("adjust", folder, "tiny", "cy", "--any-numbers")
    assert states() == ["final", "other-numbers", "final"]


def test_a_team_shares_its_numbers_and_may_use_any_members(tiny, tmp_path):
    assignment = Course(tiny).assignment("tiny")
    with Gradebook(tmp_path / "grades", create=True) as book:
        register(Context(book, "test"), assignment)
        book.rules.change("tiny", who="test", own_numbers=True)
        team = book.teams.add("tiny", "red")
        for id in ("ann", "bo", "cy"):
            book.roster.enrol(Student(id), who="test")
            book.teams.place("tiny", id, None if id == "cy" else team, who="test")
        ann, bo, cy = (variant_for(book, assignment, id).name for id in ("ann", "bo", "cy"))
        assert ann == bo != cy
        names = [ann, assignment.variants.of("bo").name, cy, ""]
        grade = book.grade("tiny", "ann")
        allowed = [are_theirs([name], grade, book.roster, book.teams) for name in names]
        assert allowed == [True, True, False, False]
