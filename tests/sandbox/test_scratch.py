"""Removing a scratch folder, whatever was left in it."""

import os

from grader.sandbox.scratch import MAX_NEW_FILES, Scratch, remove


def test_deep_trees_links_pipes_and_locked_folders(tmp_path, monkeypatch):
    canary = tmp_path / "outside" / "canary"
    canary.parent.mkdir()
    canary.touch()
    scratch = Scratch(tmp_path, {"locked/inner/file": [b"x"]}).path
    (scratch / "link").symlink_to(canary.parent)
    (scratch / "loop").symlink_to("loop")
    os.mkfifo(scratch / "pipe")
    (scratch / os.fsdecode(b"\xff")).touch()
    (scratch / "locked").chmod(0)
    monkeypatch.chdir(scratch)
    for _level in range(2_500):
        os.mkdir("d")  # noqa: PTH102
        os.chdir("d")
    os.chdir(tmp_path)
    remove(scratch)
    assert sorted(tmp_path.rglob("*")) == [canary.parent, canary]


def test_the_submissions_own_files_are_not_counted(tmp_path):
    files = {f"{n}/a/b/c/d/file": [bytes(100)] for n in range(MAX_NEW_FILES // 5)}
    scratch = Scratch(tmp_path, files)
    (scratch.path / "new").write_bytes(bytes(10))
    assert (scratch.has_grown_past(10), scratch.has_grown_past(9)) == (False, True)
