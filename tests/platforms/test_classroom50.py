import json
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the runner is Linux"),
]

RUN = {
    "CLASSROOM": "ml-101",
    "ASSIGNMENT": "week-3",
    "ASSIGNMENT_TYPE": "individual",
    "USERNAME": "s001",
    "OWNER": "s001",
    "SUBMISSION_TAG": "submit/2027-01-01T00-00-00Z-abc1234",
    "COMMIT_URL": "https://example.org/commit",
    "RELEASE_URL": "https://example.org/release",
    "REVIEW_URL": "",
}


@pytest.fixture
def autograde(grade, new_runner, run, tmp_path):
    """Generate the bundle, pass it through a tarball as the platform does, and run it."""
    assert grade("bundle", "classroom50", "hw03", cwd=tmp_path).returncode == 0
    packed = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path / "hw03-classroom50")
    assert Path(packed).stat().st_size < 10 * 2**20
    with tarfile.open(packed) as archive:
        archive.extractall(tmp_path / "bundle", filter="data")

    def run_in(repository):
        variables = new_runner(tmp_path, repository) | RUN
        done = run(sys.executable, tmp_path / "bundle/autograder.py", cwd=repository, env=variables)
        return done, Path(variables["GITHUB_OUTPUT"]).read_text("utf-8")

    return run_in


def test_a_template_repository_is_graded(
    autograde, released, put_work, plant_impostors, contracts, tmp_path
):
    repository = shutil.copytree(released, tmp_path / "repository")
    put_work("hw03", repository / "hw03")
    plant_impostors(repository, tmp_path / "canary")
    for name in ("result.json", "release-body.md", "grade-report.html"):
        (repository / name).symlink_to(tmp_path / "canary")
    done, outputs = autograde(repository)
    assert done.returncode == 0, done.stdout
    result = json.loads((repository / "result.json").read_bytes())
    assert contracts.classroom50(result) == (6, 100)
    assert (result["classroom"], result["assignment"]) == ("ml-101", "week-3")
    assert (result["submission"], result["review"]) == (RUN["SUBMISSION_TAG"], RUN["COMMIT_URL"])
    assert outputs.startswith("status=success\nsummary=6 / 100. ")
    for name in ("release-body.md", "grade-report.html"):
        assert "Points still hidden: 94" in (repository / name).read_text("utf-8")
    assert not (tmp_path / "canary").exists()


def test_an_empty_repository_is_a_zero_and_no_error(autograde, contracts, tmp_path):
    (repository := tmp_path / "repository").mkdir()
    done, outputs = autograde(repository)
    assert done.returncode == 0, done.stdout
    assert contracts.classroom50(json.loads((repository / "result.json").read_bytes())) == (0, 100)
    assert outputs.startswith("status=failure\n")


def test_a_broken_check_gives_no_grade(autograde, put_work, tmp_path):
    (tmp_path / "bundle/course/assignments/hw03/test_public.py").write_text("1 / 0", "utf-8")
    done, outputs = autograde(put_work("hw03", tmp_path / "repository"))
    assert (done.returncode, outputs) == (3, "")
    assert "ZeroDivisionError" in done.stdout
    assert not (tmp_path / "repository/result.json").exists()
