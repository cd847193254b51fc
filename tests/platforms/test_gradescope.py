"""Runs the zip's own scripts as root, at /autograder, in a file system of their own."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

pytestmark = pytest.mark.slow

MEGABYTE = 2**20
# It first writes to all that it shares with the template, so that those pages are copied too.
GREEDY = """
import gc, torch
gc.unfreeze()
everything = [gc.get_referents(each) for each in gc.get_objects()]
hoard = []
while True:
    hoard.append(torch.ones(2**20))
"""
NEEDS_ALL_ABOVE = "\nfit = globals()['fit']\n"
PRYING = """
import os
print("user", os.getuid())
open("/autograder/source/settings.json").read()
open("/autograder/source/course/rubrics/hw07.yaml").read()
open("/autograder/submission_metadata.json").read()
open("/autograder/results/results.json", "w")
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory, grade, registry, run, checkout):
    if sys.platform != "linux" or os.geteuid() or run("unshare", "--mount", "true").returncode:
        pytest.skip("needs root on Linux, with mount namespaces")
    folder = tmp_path_factory.mktemp("gradescope")
    made = grade("bundle", "gradescope", "hw07", cwd=folder, env={"GRADE_DATA": str(folder)})
    assert "points to 80" in made.stdout
    home = folder / "root/autograder"
    with zipfile.ZipFile(folder / "hw07-gradescope.zip") as archive:
        archive.extractall(home / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    Path(shutil.copy(home / "source/run_autograder", home)).chmod(mode)
    shared = [sys.prefix, Path(sys.prefix, "lib").resolve(), sys.base_prefix, registry.folder]
    script = Path(__file__).with_name("container.sh")
    enter = ["unshare", "--mount", "bash", script, home.parent, *shared, "--"]
    variables = {**registry.variables, "PATH": f"{sys.prefix}/bin:/usr/sbin:/usr/bin:/bin"}
    built = run(*enter, "bash", "/autograder/source/setup.sh", env=variables)
    assert built.returncode == 0, built.stdout
    no_landlock = [sys.executable, checkout / "tests/sandbox/old_kernel.py", "--"]
    return SimpleNamespace(home=home, enter=enter, variables=variables, no_landlock=no_landlock)


@pytest.fixture
def submission(image):
    for name in ("submission", "results"):
        shutil.rmtree(image.home / name, ignore_errors=True)
        (image.home / name).mkdir()
    image.home.chmod(0o755)
    (image.home / "submission_metadata.json").write_text('{"previous_submissions": []}', "utf-8")
    return image.home / "submission"


def autograde(image, landlock=True, watch=lambda tree: None):
    """The results, the output for staff, and the most memory that all processes held at once."""
    command = [*([] if landlock else image.no_landlock), *image.enter, "./run_autograder"]
    log, peak = image.home / "results/stdout", 0
    with log.open("wb") as file:
        process = psutil.Popen(command, env=image.variables, stdout=file, stderr=subprocess.STDOUT)
    while process.poll() is None:
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in tree))
            watch(tree)
        time.sleep(0.05)
    results = json.loads((image.home / "results/results.json").read_bytes())
    return results, log.read_text("utf-8"), peak / MEGABYTE


def append(path, code):
    path.write_text(path.read_text("utf-8") + code, "utf-8")


@pytest.mark.parametrize("landlock", [True, False])
def test_right_work_gets_full_marks_and_reaches_nothing(
    image, submission, put_work, contracts, landlock
):
    append(put_work("hw07", submission) / "solution.py", PRYING + NEEDS_ALL_ABOVE)
    results, log, peak = autograde(image, landlock)
    assert contracts.gradescope(results) == (80, 80), log
    assert results["output"].count("PermissionError") == 4
    assert f"Sandbox: {'landlock' if landlock else 'user'}+seccomp" in log
    assert peak < 768


def test_hidden_checks_run_on_the_secret_draw(image, submission, put_work, contracts):
    put_work("wrong/hw07/logit-threshold", submission)
    results, log, _peak = autograde(image)
    assert 0 < contracts.gradescope(results)[0] < 80
    shown = "\n".join(test["output"] for test in results["tests"])
    assert "The logits are cut at the wrong place" in shown
    assert "Scored on secret inputs." in log


@pytest.mark.parametrize("landlock", [True, False])
def test_endless_allocation_stops_within_the_container(image, submission, put_work, landlock):
    append(put_work("hw07", submission) / "solution.py", GREEDY + NEEDS_ALL_ABOVE)
    results, log, peak = autograde(image, landlock)
    assert "memory" in results["output"].lower(), log
    assert results["score"] > 0
    assert 400 < peak < 768


def test_an_unreadable_upload_scores_zero(image, submission, contracts):
    (submission / "work.rar").write_bytes(b"Rar!")
    results, _log, _peak = autograde(image)
    assert contracts.gradescope(results) == (0, 80)
    assert "Only zip archives are opened" in results["output"]


def test_a_killed_grader_leaves_results_without_a_grade(image, submission, put_work):
    def kill_the_grader(tree):
        for process in tree:
            if "grader.platforms.gradescope" in process.cmdline() and process.children():
                process.kill()

    put_work("hw07", submission)
    results, _log, _peak = autograde(image, watch=kill_the_grader)
    assert "score" not in results
    assert [test["name"] for test in results["tests"]] == ["Not graded: the grader failed"]
    assert "not a grade" in results["output"]


def test_a_crash_is_explained_to_staff_alone(image, submission, put_work):
    put_work("hw07", submission)
    broken = image.home / "source/course/assignments/hw07/test_hidden_broken.py"
    broken.write_text("1 / 0", "utf-8")
    results, log, _peak = autograde(image)
    broken.unlink()
    assert "score" not in results
    assert [test["name"] for test in results["tests"]] == ["Not graded: the grader failed"]
    assert "ZeroDivisionError" in log
    assert "ZeroDivisionError" not in json.dumps(results)
