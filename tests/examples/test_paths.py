"""An example goes through each of the ways in which a class is graded."""

import json
import re
import subprocess
import sys
import zipfile

import pytest
import torch

from grader.authoring.tree import write_tree
from grader.course import Course
from grader.samples import samples_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def examples(checkout):
    return Course(checkout / "examples")


@pytest.fixture
def put(examples, tmp_path):
    """Write a sample, or else the reference, into a folder."""

    def write(folder, id, name=None):
        sample = next(s for s in samples_of(examples.assignment(id)) if s.name == (name or id))
        files = dict(sample.submission().files)
        for file in files:
            (tmp_path / folder / file).unlink(missing_ok=True)
        write_tree(files, tmp_path / folder)
        return tmp_path / folder

    return write


@pytest.fixture
def run(grade, examples, tmp_path):
    def command(*arguments, **options):
        done = grade(*arguments, cwd=tmp_path, env={"GRADE_COURSE": str(examples.root)}, **options)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        return done.stdout

    return command


def verdict(folder):
    result = json.loads((folder / "result.json").read_bytes())
    return sum(item["score"] for item in result["items"]), list(result["mistakes"])


def test_a_release_compares_with_a_reference_that_it_does_not_hold(run, put, tmp_path):
    run("release", "class", "--assignment", "attention")
    assert not any(b"masked_fill(~" in p.read_bytes() for p in tmp_path.glob("class/**/*.py"))
    work = put("class/attention", "attention", "scores-not-scaled")
    run("submit", work, "--course", "class")
    assert verdict(work / "feedback") == (10, ["scores-not-scaled"])


def test_a_batch_of_packages(run, put, tmp_path):
    put("class/s1/my-project", "backprop", "own-module")
    put("class/s2", "backprop", "overflow")
    run("batch", "class", "--assignment", "backprop", "--out", "grades", "--jobs", "1")
    assert verdict(tmp_path / "grades/backprop/s1") == (100, [])
    assert verdict(tmp_path / "grades/backprop/s2") == (90, ["overflow"])


def test_the_server_takes_a_large_checkpoint(run, put, examples, tmp_path):
    work = put("cnn", "cnn")
    torch.save({"net": torch.load(work / "model.pt"), "more": torch.rand(2**23)}, work / "model.pt")
    code = (work / "classifier.py").read_text("utf-8")
    (work / "classifier.py").write_text(code.replace('.pt")', '.pt")["net"]'), "utf-8")
    (tmp_path / "roster.csv").write_text("id,name\ns1,Student 1\n", "utf-8")
    run("roster", "grades", "roster.csv")
    run("token", "grades", "--out", "tokens.csv")
    token = re.search(r"grade_\w+", (tmp_path / "tokens.csv").read_text("utf-8"))[0]
    command = [sys.executable, "-P", "-m", "grader", "serve", "--port", "0", "--jobs", "1"]
    with subprocess.Popen(
        [*command, "--course", examples.root], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = next(filter(None, (re.search(r"http://[\d.:]+\d", s) for s in server.stdout)))[0]
            run("login", url, input=f"{token}\n")
            run("submit", work)
        finally:
            server.terminate()
    run("export", "grades", "cnn", "--out", "grades.csv")
    assert re.search(r"s1,.*\b100\b", (tmp_path / "grades.csv").read_text("utf-8"))


def test_a_dask_worker_watches_training(run, put, tmp_path):
    distributed = pytest.importorskip("distributed")
    put("class/s1", "training", "missing-zero-grad")
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **where) as cluster:
        options = ["--assignment", "training", "--out", "grades"]
        run("batch", "class", *options, "--scheduler", cluster.scheduler_address)
    assert verdict(tmp_path / "grades/training/s1") == (45, ["missing-zero-grad"])


def test_a_gradescope_zip_holds_all_that_the_checks_need(run, put, tmp_path):
    run("bundle", "gradescope", "cnn")
    home = put("autograder/submission", "cnn", "wrong-mode").parent
    with zipfile.ZipFile(tmp_path / "cnn-gradescope.zip") as archive:
        archive.extractall(home / "source")
    (home / "results").mkdir()
    (home / "submission_metadata.json").write_text('{"previous_submissions": []}', "utf-8")
    subprocess.run([sys.executable, "-P", "-m", "grader.platforms.gradescope", home], check=True)
    results = json.loads((home / "results/results.json").read_bytes())
    assert results["score"] == 90
    assert "is in the wrong mode" in str(results["tests"])
