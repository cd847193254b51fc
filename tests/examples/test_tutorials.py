"""Follows docs/tutorials/: runs the commands, and holds the quoted files and output to be true."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

STEP = re.compile(r"(?:`(?P<file>[\w./-]+)`:\n\n)?```(?P<kind>\w+)\n(?P<body>.*?)```", re.DOTALL)


@pytest.mark.parametrize("name", ["backprop", "attention", "cnn", "training"])
def test_the_tutorial_is_true(checkout, tmp_path, name):
    shutil.copytree(checkout / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": tmp_path, "env": {**os.environ, "PATH": path}, "encoding": "utf-8"}
    printed = ""
    for step in STEP.finditer((checkout / f"docs/tutorials/{name}.md").read_text("utf-8")):
        if step["kind"] == "sh":
            run = subprocess.run(["sh", "-ec", step["body"]], capture_output=True, **options)
            printed = " ".join((run.stdout + run.stderr).replace("│", " ").split())
        elif step["kind"] == "text":
            for line in step["body"].splitlines():
                assert line in printed
        else:
            assert step["body"] in (tmp_path / step["file"]).read_text("utf-8")
    assert printed
