import os
import re
import subprocess
import sys
import sysconfig

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="needs Bash 4.4 or later")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("grade rel", ["release"]),
        ("grade submit --ass", ["--assignment"]),
        ("grade bundle g", ["gradescope"]),
        ("grade list --lang z", ["zh"]),
    ],
)
def test_the_documented_line_completes_in_bash(checkout, typed, offered):
    line = re.search(
        r"`(eval .*bash_source.*?)`", (checkout / "docs/install.md").read_text("utf-8")
    )
    script = f"""
        {line[1]}
        COMP_WORDS=({typed}) COMP_CWORD={len(typed.split()) - 1}
        _grade_completion grade
        echo "${{COMPREPLY[@]}}"
    """
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    output = subprocess.check_output(["bash", "-c", script], env={**os.environ, "PATH": path})
    assert output.decode().split() == offered
