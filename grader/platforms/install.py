"""Build a Python environment in which the grader around this file runs, with torch for the CPU.

It runs before anything is installed, and on Gradescope under Pythons as old as 3.6, so it uses
only the syntax and library of that version. Start it with `python -I`, so that it imports no
student file.
"""

import argparse
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
COURSE_NEEDS = PROJECT / "course-requirements.txt"
REQUIREMENTS = [path for path in [PROJECT / "pyproject.toml", COURSE_NEEDS] if path.exists()]
PINS = [path for path in [PROJECT / "constraints.txt"] if path.exists()]
UV = "uv>=0.9"
UV_NEEDS_PYTHON = (3, 8)


def cache_key() -> str:
    digest = hashlib.sha256(f"{sys.executable} {sys.version} {platform.libc_ver()}".encode())
    for path in (Path(__file__), *REQUIREMENTS, *PINS):
        digest.update(path.read_bytes())
    return f"grade-{sys.platform}-{platform.machine()}-{digest.hexdigest()[:20]}"


def install(home: Path, python_version: str) -> None:
    """Only the libraries are installed, so a cached copy serves every version of the grader."""
    home.mkdir(parents=True, exist_ok=True)
    python, stamp = home / "venv/bin/python", home / "installed"
    if not (stamp.exists() and stamp.read_text("ascii") == cache_key()):
        fetch_uv(home)
        uv = (home / "tools/bin/uv", "--no-config", "--no-cache", "--quiet")
        base = [python_version, "--managed-python"] if python_version else [sys.executable]
        _run(home, *uv, "venv", "--clear", "--no-project", "venv", "--python", *base)
        # Copies, because uv also reads the folders above a project, and those are the checkout.
        for path in (*REQUIREMENTS, *PINS):
            shutil.copyfile(path, home / path.name)
        _run(
            home,
            *(*uv, "pip", "install", "--python", python, "--torch-backend", "cpu"),
            "--compile-bytecode",
            *(f"--requirements={path.name}" for path in REQUIREMENTS),
            *(f"--constraints={path.name}" for path in PINS),
        )
        stamp.write_text(cache_key(), "ascii")
    (packages,) = home.glob("venv/lib/python*/site-packages")
    # This puts the grader after the libraries on the path, so nothing beside it can replace one.
    (packages / "grader.pth").write_text(f"{PROJECT}\n", "utf-8")


def fetch_uv(home: Path) -> None:
    python = (sys.executable, "-I")
    options = ["install", "--quiet", "--upgrade", "--disable-pip-version-check", "--target"]
    if sys.version_info[:2] >= UV_NEEDS_PYTHON:
        _run(home, *python, "-m", "pip", *options, "tools", UV)
        return
    # uv is one program that needs no Python, but so old a pip does not know its kind of wheel.
    _run(home, *python, "-m", "pip", *options, "newer", "pip")
    regardless = ("--ignore-requires-python", "--only-binary", ":all:", "--no-compile")
    _run(home, *python, "newer/pip", *options, "tools", *regardless, UV)


def _run(home: Path, *command: object) -> None:
    """Away from the checkout, where a student's files could configure or replace the program."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    variables["UV_PYTHON_INSTALL_DIR"] = str(home / "python")
    if subprocess.call(list(map(str, command)), cwd=home, env=variables):
        sys.exit("The grader could not be installed. The reason is above.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="the folder for the environment")
    parser.add_argument(
        "--python", default="", help="download this version, rather than use this Python"
    )
    parser.add_argument("--plan", action="store_true", help="only print what to cache, and as what")
    chosen = parser.parse_args()
    if os.name == "nt":
        sys.exit("Student code cannot be confined on Windows. Use a Linux runner.")
    if chosen.plan:
        print(f"home={chosen.home}\nkey={cache_key()}")
    else:
        install(chosen.home.resolve(), chosen.python)


if __name__ == "__main__":
    main()
