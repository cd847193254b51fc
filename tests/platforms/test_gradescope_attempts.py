"""A student's uploads in turn, each with the metadata that Gradescope would give it."""

import json
import zipfile

import pytest

from grader.platforms import gradescope

COURSE = {
    "assignments/course.yaml": "title: Tiny",
    "rubrics/tiny.yaml": "title: Tiny\npoints: 10\nitems: [{id: one, title: One, points: 10}]",
    "assignments/tiny/test_hidden.py": "from grader.checks import check, expect\n"
    '@check("one")\ndef test_one(student):\n    """It is 1."""\n    expect(student.one(), 1)\n',
}
RIGHT, WRONG = "def one():\n    return 1", "def one():\n    return 2"


@pytest.fixture
def upload(tmp_path, grade):
    for name, text in COURSE.items():
        (tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "course" / name).write_text(text, "utf-8")
    options = ["--attempts", 2, "--course", "course"]
    made = grade("bundle", "gradescope", "tiny", *options, cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    root, earlier = tmp_path / "autograder", []
    with zipfile.ZipFile(tmp_path / "tiny-gradescope.zip") as archive:
        archive.extractall(root / "source")
    (root / "submission").mkdir()

    def run(code, name="solution.py"):
        time = f"2027-01-{len(earlier) + 1:02}T10:00:00.000000-07:00"
        metadata = {"created_at": time, "previous_submissions": earlier}
        (root / "submission_metadata.json").write_text(json.dumps(metadata), "utf-8")
        (root / "submission" / name).write_text(code, "utf-8")
        gradescope.main(root)
        (root / "submission" / name).unlink()
        results = json.loads((root / "results/results.json").read_bytes())
        for each in earlier:
            each.pop("results", None)
        score = str(float(results.get("score", 0)))
        earlier.append({"submission_time": time, "score": score, "results": results})
        return results

    return run


def test_past_the_limit_the_last_attempt_stands(upload):
    assert "attempt 1 of 2" in upload(RIGHT)["output"]
    last = upload(WRONG)
    for _again in range(2):
        refused = upload(RIGHT)
        assert (refused["score"], refused["tests"]) == (0, last["tests"])
        assert "no attempts left" in refused["output"]


def test_a_failure_or_an_unreadable_upload_costs_no_attempt_and_no_score(upload, monkeypatch):
    assert upload(RIGHT)["score"] == 10
    with monkeypatch.context() as broken:
        broken.setattr("tempfile.tempdir", "/no/such/folder")
        broken.setattr("grader.sandbox.machine.PAUSES", (0,))
        failed = upload(WRONG)
    assert (failed["score"], "not a grade" in failed["output"]) == (10, True)
    assert upload("Rar!", "work.rar")["score"] == 10
    second = upload(WRONG)
    assert (second["score"], "attempt 2 of 2" in second["output"]) == (0, True)
