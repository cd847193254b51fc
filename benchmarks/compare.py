"""Grade the same distinct submissions with `grade batch` and its peers, and print the ratios."""

import argparse
import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from classes import GRADE, ROOT, cores, timed, uniform_class

CLASS_SIZES = {"hw01": 200, "hw05": 60}
PEER_PACKAGES = ["otter-grader==7.0.0", "nbgrader==0.9.6"]
# Each peer gets the form of submission that it is quickest on.
PEER_FORMS = {"plain pytest": "scripts", "nbgrader": "notebooks", "otter-grader": "notebooks"}


def peer_python() -> Path:
    """An environment of their own, which falls back on ours and so has the very same torch."""
    folder = Path(sys.prefix, "peers")
    python = folder / "bin/python"
    if not (folder / "bin/nbgrader").exists():
        venv.create(folder, with_pip=True, symlinks=True)
        (packages,) = folder.glob("lib/python*/site-packages")
        (packages / "project.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
        subprocess.run([python, "-m", "pip", "install", "-q", *PEER_PACKAGES], check=True)
    return python


def time_grade(assignment: str, students: Path, out: Path, course: Path = ROOT) -> float:
    options: list[str | Path] = ["--assignment", assignment, "--out", out, "--course", course]
    seconds = timed(GRADE, "batch", students, *options)
    for student in students.iterdir():
        result = json.loads((out / assignment / student.name / "result.json").read_bytes())
        assert result["score"] + result["pending"] == result["max_score"], student
        assert result["isolation"] != "none"
    return seconds


def time_peer(peer: str, assignment: str, students: Path, work: Path) -> float:
    copy = shutil.copytree(students, work / "class")
    checks = ROOT / "benchmarks/peer_checks" / f"{assignment}.py"
    arguments: list[str | Path] = [peer, checks, copy, work, str(cores())]
    command = [peer_python(), ROOT / "benchmarks/peers.py", *arguments]
    return float(subprocess.check_output(command, cwd=work).splitlines()[-1])


def compare(assignment: str, size: int, peers: list[str], work: Path) -> None:
    ours = {}
    for form in ("scripts", "notebooks"):
        uniform_class(assignment, size, work / form, notebooks=form == "notebooks")
        ours[f"grade batch, {form}"] = time_grade(assignment, work / form, work / f"{form}-out")
    if assignment == "hw05":
        course = ROOT / "benchmarks/retraining"
        ours["grade batch, retraining"] = time_grade("hw05", work / "scripts", work / "out", course)
    theirs = {p: time_peer(p, assignment, work / PEER_FORMS[p], work / p) for p in peers}
    print(f"\n{assignment}: {size} submissions on {cores()} cores")
    for name, seconds in (ours | theirs).items():
        ratio = f"{min(theirs.values()) / seconds:5.1f}x the fastest peer" if theirs else ""
        print(f"  {name:24}{seconds:8.1f} s {seconds / size:7.3f} s each  {ratio * (name in ours)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignments", nargs="+", choices=CLASS_SIZES, default=list(CLASS_SIZES))
    parser.add_argument("--peers", nargs="*", choices=PEER_FORMS, default=list(PEER_FORMS))
    parser.add_argument("--size", type=int, help="submissions in each class, for a quicker run")
    options = parser.parse_args()
    for assignment in options.assignments:
        with tempfile.TemporaryDirectory() as work:
            compare(assignment, options.size or CLASS_SIZES[assignment], options.peers, Path(work))


if __name__ == "__main__":
    main()
