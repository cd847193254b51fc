"""Grades a class with another grader, set up to be as quick as it can be.

Each gets one long-lived process per core and one thread per process, and is asked for no container,
no sandbox and no feedback page. `compare.py` runs this in an environment that has them installed.
Each student's folder has their code as `solution.py`, from which any notebook is made.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from collections import ChainMap
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from nbformat import v4

Run = Callable[[], list[bool]]  # grades the students, and says who passed every check

PYTEST = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-pno:cacheprovider"]
PRAIRIELEARN_TESTS = """
import builtins
import pytest
from pytest_prairielearn_grader import ConfigObject

autograder_config = ConfigObject(
    sandbox_timeout=600, builtin_whitelist=dir(builtins), import_blacklist=[]
)

@pytest.mark.grading_data(name="all", points=1)
def test_all(sandbox):
    for name in {names}:
        sandbox.query_function(name, query_timeout=600)
"""


def names_in(checks: str) -> list[str]:
    return re.findall(r"def (test_\w+)", checks)


def after_the_code(checks: str) -> str:
    """The student's names are already there."""
    return re.sub(r"from solution import .*", "", checks)


def checks_for_a_kernel(checks: str) -> str:
    return "\n".join([after_the_code(checks), *(f"{name}()" for name in names_in(checks))])


def code_of(student: Path) -> str:
    return (student / "solution.py").read_text("utf-8")


def passes(student: Path, *options: str) -> bool:
    command = [*PYTEST, *options]
    return subprocess.run(command, cwd=student, stdout=subprocess.DEVNULL).returncode == 0


def plain_pytest(students: list[Path], checks: str, _work: Path) -> Run:
    for student in students:
        (student / "test_solution.py").write_text(checks, "utf-8")
    return lambda: [passes(student) for student in students]


def prairielearn(students: list[Path], checks: str, _work: Path) -> Run:
    """The checks run beside the student's code, which spares sending models to and fro."""
    tests = PRAIRIELEARN_TESTS.format(names=names_in(checks))
    for student in students:
        (student / "test_all.py").write_text(tests, "utf-8")
        (student / "test_all").mkdir()
        code = code_of(student) + after_the_code(checks)
        (student / "test_all/student_code.py").write_text(code, "utf-8")
    return lambda: [passes(student, "-ppytest_prairielearn_grader.plugin") for student in students]


def otter(students: list[Path], checks: str, work: Path) -> Run:
    test = (
        "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'all'\n"
        "@test_case(points=1)\n"
        f"def test_all(env):\n    exec({checks_for_a_kernel(checks)!r}, env)\n"
    )
    with zipfile.ZipFile(work / "autograder.zip", "w") as archive:
        archive.writestr("tests/all.py", test)
        archive.writestr("otter_config.json", "{}")
    for student in students:
        notebook = v4.new_notebook(cells=[v4.new_code_cell(code_of(student))])
        (student / "solution.py").unlink()
        (student / "solution.ipynb").write_text(v4.writes(notebook), "utf-8")
    uploads = [shutil.make_archive(str(work / path.name), "zip", path) for path in students]

    def run() -> list[bool]:
        from otter.api import grade_submission  # type: ignore[import-not-found]

        autograder = str(work / "autograder.zip")
        return [grade_submission(upload, autograder, quiet=True).total == 1 for upload in uploads]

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
        write(code_of(student), folder)

    def run() -> list[bool]:
        command("autograde", "hw")
        graded = [work / "autograded" / student.name / "hw/solution.ipynb" for student in students]
        last_cells = [json.loads(path.read_bytes())["cells"][-1] for path in graded]
        return [all(o["output_type"] != "error" for o in cell["outputs"]) for cell in last_cells]

    return run


PEERS = {
    "pytest": plain_pytest,
    "prairielearn": prairielearn,
    "nbgrader": nbgrader,
    "otter-grader": otter,
}


def grade_share(
    peer: str, students: list[Path], checks: str, work: Path
) -> tuple[float, dict[str, bool]]:
    """Seconds for one core's share of the class, and who passed. Setting up is not counted."""
    work.mkdir(parents=True)
    run = PEERS[peer](students, checks, work)
    start = time.perf_counter()
    passed = dict(zip((student.name for student in students), run(), strict=True))
    return time.perf_counter() - start, passed


def main(peer: str, checks_file: str, class_folder: str, work: str, cores: str) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="Agg")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    students, count = sorted(Path(class_folder).iterdir()), int(cores)
    checks = Path(checks_file).read_text("utf-8")
    with ProcessPoolExecutor(count) as pool:
        shares = [
            pool.submit(grade_share, peer, students[core::count], checks, Path(work, str(core)))
            for core in range(count)
        ]
    seconds, verdicts = zip(*(share.result() for share in shares), strict=True)
    # The mean, as if the work had been shared out perfectly.
    print(json.dumps([sum(seconds) / count, dict(ChainMap(*verdicts))]))


if __name__ == "__main__":
    main(*sys.argv[1:])
