"""Follows docs/authoring.md word for word."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

STEP = re.compile(r"(?:`(?P<file>[\w./-]+)`:\n\n)?```(?P<kind>\w+)\n(?P<body>.*?)```", re.DOTALL)


def test_the_page_leads_to_a_working_assignment(checkout, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for step in STEP.finditer((checkout / "docs/authoring.md").read_text("utf-8")):
        if step["kind"] == "sh":
            run = subprocess.run(
                ["sh", "-ec", step["body"]],
                cwd=tmp_path,
                env={**os.environ, "PATH": path},
                capture_output=True,
                text=True,
            )
            assert run.returncode == 0, step["body"] + run.stdout + run.stderr
        else:
            (tmp_path / step["file"]).write_text(step["body"], "utf-8")
    result = json.loads((tmp_path / "reference/softmax/feedback/result.json").read_bytes())
    assert [(item["id"], item["score"]) for item in result["items"]] == [
        ("by-hand", 30),
        ("softmax", 70),
    ]
