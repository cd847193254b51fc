"""Folders, single files and uploads, and finding a file in them."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import SubmissionError
from grader.intake import (
    bounds,
    find_file,
    read_answers,
    read_program,
    read_submission,
    read_text,
    set_aside_starters,
)

WORK = {"solution.py": b"x = 1\n", "answers.yaml": b"a: 1\n", "figures/plot.png": b"\x89PNG"}
CLUTTER = dict.fromkeys(
    [
        ".git/config",
        ".DS_Store",
        "._solution.py",
        "__MACOSX/solution.py",
        ".ipynb_checkpoints/solution-checkpoint.ipynb",
        "__pycache__/solution.cpython-311.pyc",
        "feedback/report.html",
        "env/pyvenv.cfg",
        "env/bin/activate_this.py",
        "conda/conda-meta/history",
        "conda/lib/os.py",
        "~$runs.csv",
        "Thumbs.db",
    ],
    b"clutter",
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file types")


@pytest.mark.parametrize("wrapper", ["", "hw05/", "第五次作业/hw05 (1)/"])
@pytest.mark.parametrize("form", ["folder", "upload", "zip", "folder with zip", "zip in zip"])
def test_every_wrapping_gives_the_same_submission(form, wrapper, folder, upload, zipped):
    files = {wrapper + name: data for name, data in (WORK | CLUTTER).items()}
    submission = {
        "folder": lambda: read_submission(folder(files)),
        "upload": lambda: upload(files),
        "zip": lambda: read_submission(folder({"a.ZIP": zipped(files)}) / "a.ZIP"),
        "folder with zip": lambda: read_submission(folder({"feedback.zip": zipped(files)})),
        "zip in zip": lambda: upload({"a.zip": zipped({"b.zip": zipped(files)})}),
    }[form]()
    assert submission.files == WORK
    assert submission.notes == ()
    assert submission.hash == upload(WORK).hash


def test_a_stray_file_beside_the_wrapper_does_not_hide_the_work(upload):
    submission = upload({"README.md": "", "comment.txt": "", "hw/solution.py": "x = 1"})
    assert read_program(submission).file == "solution.py"


def test_an_environment_made_in_the_work_folder_keeps_the_work(folder):
    root = folder({"hw/pyvenv.cfg": "", "hw/solution.py": "x = 1"})
    assert "solution.py" in read_submission(root).files


def test_skip_leaves_out_the_output_folder(folder):
    root = folder(WORK | {"out/result.json": "{}"})
    assert read_submission(root, skip=[root / "figures/../out"]).files == WORK


@pytest.mark.parametrize(
    "name",
    [
        "Answers.yml",
        "ANSWERS.YAML",
        "answers.yaml.txt",
        "answers.yml.yaml",
        "answers (1).yaml",
        "s001_answers.yaml",
        "written/answers.yaml",
        "answers.txt",
        "答案.yaml",
    ],
)
def test_answers_under_another_name(name, upload):
    submission = upload({name: "a: 7", "solution.py": "", "environment.yml": "a: 0"})
    assert read_answers(submission)["a"].integer() == 7


def test_two_candidates_cost_only_what_needs_that_file(upload):
    submission = upload(WORK | {"Answers.yml": "a: 2"})
    assert read_program(submission).file == "solution.py"
    with pytest.raises(SubmissionError, match=r"`Answers\.yml`, `answers\.yaml`"):
        find_file(submission, "answers.yaml")


def test_identical_copies_and_backups_are_not_rivals(upload):
    extra = {"Answers.yml": "a: 1\n", "old/answers.yaml": "a: 2", "answers_old.yaml": "a: 3"}
    assert read_answers(upload(WORK | extra))["a"].integer() == 1


def test_a_missing_file_points_to_a_near_miss(upload):
    submission = upload({"writeup.docx": "PK", "README.md": "hello"})
    assert find_file(submission, "writeup.md") is None
    with pytest.raises(SubmissionError, match=r"If you meant `writeup\.docx`"):
        read_text(submission, "writeup.md")


def test_untouched_starters_give_way_to_the_work_beside_them(upload, notebook):
    starter = {"solution.py": b"pass\n", "answers.yaml": b"a: TODO\n", "writeup.md": b"Why?\n"}
    work = {"solution.py": b"pass\r\n", "hw.ipynb": notebook("x = 1"), "answers (1).yaml": "a: 4"}
    submission = set_aside_starters(upload(starter | work), starter)
    assert read_program(submission).file == "hw.ipynb"
    assert read_answers(submission)["a"].integer() == 4
    assert "writeup.md" in submission.files
    assert len(submission.notes) == 2


def test_a_starter_alone_or_edited_is_kept(upload, notebook):
    starter = {"solution.py": b"pass\n"}
    for files in (starter, {"solution.py": "x = 1", "solution.ipynb": notebook("x = 2")}):
        assert set_aside_starters(upload(files), starter) == upload(files)


@pytest.mark.parametrize(
    ("files", "cause"),
    [({}, "no files"), (CLUTTER, "no files"), ({"hw.rar": "Rar!"}, "Only zip archives")],
)
def test_nothing_to_read(files, cause, folder):
    with pytest.raises(SubmissionError, match=cause):
        read_submission(folder(files))


def test_a_path_that_is_not_there(tmp_path):
    with pytest.raises(SubmissionError, match="absent: It cannot be opened"):
        read_submission(tmp_path / "absent")


@posix_only
def test_links_never_lead_out(folder, tmp_path):
    canary = tmp_path / "outside" / "canary.py"
    canary.parent.mkdir()
    canary.write_bytes(b"canary")
    root = folder({"answers.yaml": "a: 1", ".git/config": "canary"})
    links = {
        "solution.py": canary,
        "relative.txt": "../outside/canary.py",
        "chained.txt": "relative.txt",
        "folder": canary.parent,
        "through.txt": "folder/canary.py",
        "git.txt": ".git/config",
        "loop": "loop",
        "self": ".",
    }
    for name, target in (links | {"inside.txt": "answers.yaml"}).items():
        (root / name).symlink_to(target)
    submission = read_submission(root)
    assert submission.files == {"answers.yaml": b"a: 1", "inside.txt": b"a: 1"}
    assert {note.where.file for note in submission.notes} == set(links)
    with pytest.raises(SubmissionError, match=r"solution\.py: .*links are not followed"):
        read_program(submission)


@posix_only
def test_a_pipe_is_not_waited_for(folder):
    root = folder(WORK)
    os.mkfifo(root / "runs.csv")
    with pytest.raises(SubmissionError, match="not an ordinary file"):
        read_text(read_submission(root), "runs.csv")
    with pytest.raises(SubmissionError, match="not an ordinary file"):
        read_submission(root / "runs.csv")


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not Unicode")
def test_a_name_that_is_not_unicode(folder):
    root = folder({os.fsdecode(b"\xff\xfe.py"): "x = 1"})
    assert read_program(read_submission(root)).file == "__.py"


def test_an_oversized_file_costs_only_itself(folder):
    root = folder(WORK)
    for name in ("weights.pt", "runs.csv"):
        with (root / name).open("wb") as file:
            file.truncate(20 * bounds.MB + 1)
    submission = read_submission(root)
    assert submission.files == WORK
    assert {note.where.file for note in submission.notes} == {"weights.pt", "runs.csv"}
    with pytest.raises(SubmissionError, match="limit of 20 MB"):
        read_text(submission, "runs.csv")


def test_data_cannot_crowd_out_the_work(upload):
    many = {f"data/{number}.bin": b"" for number in range(bounds.MAX_FILES + 50)}
    submission = upload(many | WORK)
    assert WORK.keys() <= submission.files.keys()
    assert len(submission.files) == bounds.MAX_FILES
    assert len(submission.notes) == 11

    big = bytes(20 * bounds.MB)
    submission = upload({"a.bin": big, "b.bin": big, "c.bin": big} | WORK)
    assert submission.files.keys() == {"a.bin", *WORK}


def test_big_csv_data_cannot_crowd_out_a_notebook(upload, notebook):
    data = {f"{number}.csv": bytes(bounds.MB) for number in range(45)}
    submission = upload(data | {"solution.ipynb": notebook("x = 1") + " " * 2 * bounds.MB})
    assert read_program(submission).cells[0].code == "x = 1"


def test_deep_folders_are_passed_over(folder, upload):
    files = WORK | {"d/" * 30 + "x.txt": b""}
    for submission in (read_submission(folder(files)), upload(files)):
        assert submission.files == WORK
        assert "levels of folders" in str(submission.notes[0].message)


@pytest.mark.parametrize("name", ["../x.py", "/x.py", "a/../../x.py", "..\\x.py", "C:\\x.py"])
def test_a_path_that_leaves_its_folder_is_refused(name, upload, zipped):
    for files in ({name: b""} | WORK, {"a.zip": zipped({name: b""} | WORK)}):
        with pytest.raises(SubmissionError, match="leads out of"):
            upload(files)


PARTS = ["a", "A", "a.", "a ", "nul", "CON.py", "x:y", "\udc80", "\0", "é" * 200, "a.py", "*", "."]


@given(st.lists(st.lists(st.sampled_from(PARTS), min_size=1, max_size=3), max_size=8))
def test_stored_names_can_always_be_written(upload, paths):
    submission = upload({"/".join(parts): b"" for parts in paths} | WORK)
    assert WORK.keys() <= submission.files.keys()
    with tempfile.TemporaryDirectory() as scratch:
        for name in submission.files:
            assert len(name) <= bounds.MAX_PATH_LENGTH
            for part in name.split("/"):
                assert part == part.rstrip(". ") != ""
                assert not set(part) & set("\0:*\\")
                assert part.lower().partition(".")[0] not in ("nul", "con")
            path = Path(scratch, name.lower())  # As a file system that ignores case sees it.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(name.encode())


def test_importing_intake_is_light():
    code = (
        "import sys, grader.intake;"
        "print(*{'nbformat', 'numpy', 'torch', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
