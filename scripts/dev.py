"""Set up the pinned environment in .venv, if need be, and run one task in it."""

import argparse
import hashlib
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / "constraints.txt"

PYTEST = ["pytest", "-n", "auto", "--dist", "loadfile", "-m"]
TASKS = {
    "try": [["grade", "submit", "reference/hw05", "--out", "feedback"]],
    "test": [[*PYTEST, "not slow"]],
    "test-slow": [[*PYTEST, "slow"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    "validate": [["grade", "validate"], ["grade", "validate", "--course", "examples"]],
    "bench": [["python", "benchmarks"]],
    "windows": [["python", "scripts/windows.py"]],
    "pin": [
        [
            *("uv", "pip", "compile", "pyproject.toml", "--all-extras", "--group", "dev"),
            *("--universal", "--python-version", "3.11", "--no-header", "--no-annotate"),
            *("--quiet", "--output-file", PINS.name),
        ]
    ],
}


def run(program: str, *arguments: str, quiet: bool = False) -> int:
    output = subprocess.DEVNULL if quiet else None
    return subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT, stdout=output, stderr=output)


def install(*requirements: str, quiet: bool = False) -> bool:
    return (
        run("python", "-m", "pip", "install", "-q", "-c", str(PINS), *requirements, quiet=quiet)
        == 0
    )


def install_cpu_torch(pinned: str) -> None:
    """On Linux the default build of torch brings gigabytes of CUDA, which grading never uses."""
    if install(f"{pinned}+cpu", quiet=True):
        return
    python = str(PROGRAMS / "python")
    if install("uv"):
        run("uv", "pip", "install", "--python", python, "--torch-backend", "cpu", pinned)


def set_up() -> None:
    project = (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / "installed"
    wanted = hashlib.sha256(project + PINS.read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text("ascii") == wanted:
        return
    print("Setting up .venv. The first time, this takes a few minutes.", flush=True)
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    tools = tomllib.loads(project.decode())["dependency-groups"]["dev"]
    if sys.platform == "linux":
        install_cpu_torch(next(tool for tool in tools if tool.startswith("torch==")))
    if not install("--editable", ".[all]", *tools):
        sys.exit("The installation failed; pip's reason is above.")
    stamp.write_text(wanted, "ascii")


def commands_for(task: str, arguments: list[str]) -> list[list[str]]:
    """`validate hw01` is for the one course that has such an assignment."""
    if task == "validate":
        for course, command in zip((ROOT, ROOT / "examples"), TASKS[task], strict=True):
            if any((course / "rubrics" / f"{name}.yaml").is_file() for name in arguments):
                return [command]
    return TASKS[task]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the task")
    chosen = parser.parse_args()
    set_up()
    commands = commands_for(chosen.task, chosen.arguments)
    return max(run(*command, *chosen.arguments) for command in commands)


if __name__ == "__main__":
    sys.exit(main())
