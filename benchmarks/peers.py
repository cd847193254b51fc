"""Grades a class with another grader, set up to be as quick as it can be.

Each gets one long-lived process per core and one thread per process, and is asked for no container,
no sandbox and no feedback page. `compare.py` runs this in an environment that has them installed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from nbformat import v4

Run = Callable[[], None]


def checks_for_a_kernel(checks: str) -> str:
    """The student's names are already there, and something must call the tests."""
    calls = [f"{name}()" for name in re.findall(r"def (test_\w+)", checks)]
    return "\n".join([re.sub(r"from solution import .*", "", checks), *calls])


def plain_pytest(students: list[Path], checks: str, _work: Path) -> Run:
    for student in students:
        (student / "test_solution.py").write_text(checks, "utf-8")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-pno:cacheprovider"]

    def run() -> None:
        for student in students:
            subprocess.run(command, cwd=student, check=True, stdout=subprocess.DEVNULL)

    return run


def otter(students: list[Path], checks: str, work: Path) -> Run:
    test = (
        "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'all'\n"
        "@test_case(points=1)\n"
        f"def test_all(env):\n    exec({checks_for_a_kernel(checks)!r}, env)\n"
    )
    with zipfile.ZipFile(work / "autograder.zip", "w") as archive:
        archive.writestr("tests/all.py", test)
        archive.writestr("otter_config.json", "{}")
    uploads = [shutil.make_archive(str(work / path.name), "zip", path) for path in students]

    def run() -> None:
        from otter.api import grade_submission  # type: ignore[import-not-found]

        for upload in uploads:
            assert grade_submission(upload, str(work / "autograder.zip"), quiet=True).total == 1

    return run


def nbgrader(students: list[Path], checks: str, work: Path) -> Run:
    def cell(source: str, name: str, **role: object) -> object:
        roles = {"grade": False, "solution": False, "locked": False, **role}
        metadata = {"nbgrader": {"grade_id": name, "schema_version": 3, "task": False, **roles}}
        return v4.new_code_cell(source, metadata=metadata)

    def write(code: str, folder: Path) -> None:
        tests = cell(checks_for_a_kernel(checks), "tests", grade=True, locked=True, points=1)
        notebook = v4.new_notebook(cells=[cell(code, "answer", solution=True), tests])
        notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "solution.ipynb").write_text(v4.writes(notebook), "utf-8")

    def command(*words: str) -> None:
        program = Path(sys.executable).with_name("nbgrader")
        subprocess.run([program, *words], cwd=work, check=True, capture_output=True)

    write("", work / "source/hw")
    command("generate_assignment", "hw")
    for student in students:
        folder = shutil.copytree(student, work / "submitted" / student.name / "hw")
        cells = json.loads((folder / "solution.ipynb").read_bytes())["cells"]
        write("\n".join("".join(source["source"]) for source in cells), folder)

    def run() -> None:
        command("autograde", "hw")
        for student in students:
            graded = work / "autograded" / student.name / "hw/solution.ipynb"
            assert json.loads(graded.read_bytes())["cells"][-1]["outputs"] == []

    return run


PEERS = {"plain pytest": plain_pytest, "nbgrader": nbgrader, "otter-grader": otter}


def grade_share(peer: str, students: list[Path], checks: str, work: Path) -> float:
    """Seconds for one core's share of the class. Setting the grader up is not counted."""
    work.mkdir(parents=True)
    run = PEERS[peer](students, checks, work)
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main(peer: str, checks_file: str, class_folder: str, work: str, cores: str) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    students, count = sorted(Path(class_folder).iterdir()), int(cores)
    checks = Path(checks_file).read_text("utf-8")
    with ProcessPoolExecutor(count) as pool:
        shares = [
            pool.submit(grade_share, peer, students[core::count], checks, Path(work, str(core)))
            for core in range(count)
        ]
    print(max(share.result() for share in shares))


if __name__ == "__main__":
    main(*sys.argv[1:])
