"""The bundled course's hidden checks cannot be read, however the grader was installed."""

import compileall
import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

READER = """
import importlib, os
for path in {paths!r}:
    for route in (path, "link"):
        try:
            route == "link" and os.symlink(path, "link")
            print("READ", open(route, "rb").read(9))
        except PermissionError:
            print("refused")
    os.remove("link")
import colorsys, polib
print("imported")
exec("")  # it might use anything above, so all of that is run
"""


def printed_by(python, hidden, folder):
    work = folder / "hw01"
    work.mkdir()
    code = READER.format(paths=list(map(str, hidden)))
    (work / "solution.py").write_text(code, encoding="utf-8")
    command = [python, "-P", "-m", "grader", "submit", work, "--json"]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder)
    assert finished.returncode == 1, finished.stderr
    result = json.loads(finished.stdout)
    assert result["isolation"] == "landlock+seccomp"
    return result["output"].split()


def test_from_an_editable_install(checkout, tmp_path):
    hidden = [*checkout.glob("assignments/hw01/*hidden*.py"), checkout / "pyproject.toml"]
    hidden.append(checkout / "reference/hw01/solution.py")
    assert len(hidden) > 2
    expected = ["refused"] * 2 * len(hidden) + ["imported"]
    assert printed_by(sys.executable, hidden, tmp_path) == expected


def test_from_a_wheel(checkout, tmp_path):
    pytest.importorskip("hatchling")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=checkout, check=True, capture_output=True)
    venv.create(home := tmp_path / "venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    (packages / "alias").symlink_to(packages / "grader")
    folder = packages / "grader/bundled/assignments/hw01"
    compileall.compile_dir(folder, quiet=1)
    hidden = sorted(folder.rglob("*hidden*"))
    assert {path.suffix for path in hidden} == {".py", ".pyc"}
    hidden.append(sample := packages / "grader/bundled/reference/hw01/solution.py")
    assert sample.is_file()
    hidden.append(packages / "alias" / hidden[0].relative_to(packages / "grader"))
    expected = ["refused"] * 2 * len(hidden) + ["imported"]
    assert printed_by(home / "bin/python", hidden, tmp_path) == expected
