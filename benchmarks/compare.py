"""Grade the same class with `grade batch` and with its peers, and print a table of the ratios."""

import argparse
import json
import shutil
import subprocess
import sysconfig
import tempfile
import venv
from pathlib import Path

from classes import CLASSES, require_right_grades
from measure import CACHE, GRADE, ROOT, Seconds, cores, cpu_of_children, row, timed
from peers import PEERS
from students import Work, script_of

from grader.course import Assignment, Course

PEER_PACKAGES = [
    *("otter-grader==7.0.0", "nbgrader==0.9.6", "pytest-prairielearn-grader==0.3.1"),
    *("plot-serializer==0.2.3", "pandas"),  # which that imports, but does not declare
]


def peer_python() -> Path:
    """An environment of their own, which falls back on ours and so has the very same torch."""
    folder = CACHE / "peers"
    python, installed = folder / "bin/python", folder / "installed.txt"
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    ours = Path(sysconfig.get_path("purelib")).resolve()
    (packages / "project.pth").write_text(str(ours), "utf-8")
    if not installed.exists() or installed.read_text("utf-8").split() != PEER_PACKAGES:
        subprocess.run([python, "-m", "pip", "install", "-q", *PEER_PACKAGES], check=True)
        installed.write_text("\n".join(PEER_PACKAGES), "utf-8")
    return python


def time_grade(assignment: Assignment, students: list[Work], out: Path) -> Seconds:
    """For each student."""
    options = ["--assignment", assignment.id, "--out", str(out)]
    folder, course = students[0].folder.parent, assignment.course.root
    seconds = timed(GRADE, "batch", folder, *options, "--course", course)
    require_right_grades(assignment, students, out)
    return Seconds(seconds.wall / len(students), seconds.cpu / len(students))


def time_peer(peer: str, assignment: Assignment, students: list[Work], work: Path) -> Seconds:
    """For each student."""
    for student in students:
        copy = shutil.copytree(student.folder, work / "class" / student.folder.name)
        if (given := assignment.folder / "given").exists():
            shutil.copytree(given, copy, dirs_exist_ok=True)
        for notebook in copy.glob("solution.ipynb"):
            script = script_of(json.loads(notebook.read_bytes()))
            # A notebook runs what is under this guard, and an import would not.
            script = script.replace('__name__ == "__main__"', "True")
            notebook.with_suffix(".py").write_text(script, "utf-8")
            notebook.unlink()
    is_example = assignment.course.root != ROOT
    checks = ROOT / f"benchmarks/peer_checks/{'examples' if is_example else assignment.id}.py"
    arguments: list[str | Path] = [peer, checks, work / "class", work, str(cores())]
    command = [peer_python(), ROOT / "benchmarks/peers.py", *arguments]
    spent = cpu_of_children()
    seconds, passed = json.loads(subprocess.check_output(command, cwd=work).splitlines()[-1])
    for student in students:
        assert passed[student.folder.name] == (is_example or not student.mistake), (peer, student)
    return Seconds(seconds / len(students), (cpu_of_children() - spent) / len(students))


def compare(name: str, options: argparse.Namespace, work: Path) -> list[str]:
    chosen = CLASSES[name]
    assignment = Course(chosen.course).assignment(chosen.assignment)
    students = chosen.write(options.size or chosen.size, work / "class")
    ours = getattr(time_grade(assignment, students, work / "out"), options.clock)
    theirs = {
        peer: getattr(
            time_peer(peer, assignment, students[: options.sample], work / peer), options.clock
        )
        for peer in options.peers
        if chosen.course == ROOT or peer == "pytest"
    }
    ratio = f"**{min(theirs.values()) / ours:.1f}×**" if theirs else ""
    figures = [f"{theirs[peer]:.2f}" if peer in theirs else "" for peer in options.peers]
    return [f"{name}, {len(students)} students", f"{ours:.3f}", *figures, ratio]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", nargs="+", choices=CLASSES, default=list(CLASSES))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--size", type=int, help="students in each class, for a quicker run")
    parser.add_argument("--sample", type=int, help="time each peer on only this many of them")
    parser.add_argument("--clock", choices=Seconds._fields, default="wall")
    options = parser.parse_args()
    print(f"Seconds for each student ({options.clock}), on {cores()} cores\n")
    row("Class", "`grade batch`", *options.peers, "Ratio to the fastest", is_head=True)
    for name in options.classes:
        with tempfile.TemporaryDirectory() as work:
            row(*compare(name, options, Path(work)))


if __name__ == "__main__":
    main()
