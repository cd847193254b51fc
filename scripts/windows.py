"""Run a student's commands on the Windows builds of Python and PyTorch, under Wine.

It needs micromamba, and Debian's wine64 and binutils-mingw-w64-x86-64. What it downloads is
kept in the user's cache folder.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

import platformdirs

ROOT = Path(__file__).resolve().parent.parent
CACHE = platformdirs.user_cache_path("grade-windows")
PYTHON_VERSION = "3.11"  # later ones call WMI, which Wine 8 lacks
BASE_PYTHON = CACHE / "python/python.exe"
PACKAGES = CACHE / "packages"
ENVIRONMENT = CACHE / "venv"
WINE = Path("/usr/lib/wine/wine64")
LINKER = "x86_64-w64-mingw32-ld"
VARIABLES = {
    "HOME": str(CACHE),
    "LANG": "C.UTF-8",  # for Wine's file names; Python inside it still gets code page 1252
    "WINEPREFIX": str(CACHE / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
}
ENDLESS_LOOP = """
def xor(x):
    while True:
        pass
"""
OPEN_FILE = """
log = open("数据.txt", "w")

def xor(x):
    assert not log.closed and open("数据.txt").read() == "1"
    if len(x) != 2 or not set(x) <= {0, 1}:
        raise ValueError("xor takes two bits")
    return float(x[0] != x[1])
"""
PLOTTING = """
%matplotlib inline
import matplotlib.pyplot as plt
plt.plot([0, 1], label="损失")
plt.show()
"""


class CaseError(Exception):
    """A command did not do what it does on Linux."""


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def download() -> None:
    if not (WINE.exists() and shutil.which(LINKER) and shutil.which("micromamba")):
        sys.exit("Install micromamba, and Debian's wine64 and binutils-mingw-w64-x86-64.")
    run = partial(subprocess.run, check=True, cwd=ROOT)
    if not BASE_PYTHON.exists():
        create = "micromamba create -qy --platform win-64 --override-channels -c conda-forge"
        run([*create.split(), "--prefix", BASE_PYTHON.parent, f"python={PYTHON_VERSION}"])
    install = "-m uv pip install -q -r pyproject.toml -c constraints.txt"
    target = f"--python-platform x86_64-pc-windows-msvc --python-version {PYTHON_VERSION}"
    run([sys.executable, *install.split(), *target.split(), "--target", PACKAGES])


def add_missing_library() -> None:
    """Packages written in Rust take random bytes from a part of Windows that Wine 8 lacks."""
    exports = CACHE / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", "ascii")
    library = BASE_PYTHON.with_name("bcryptprimitives.dll")
    if not library.exists():
        subprocess.run([LINKER, "--shared", "--entry=0", exports, "-o", library], check=True)


@contextmanager
def running_wine() -> Iterator[None]:
    """Started first and apart, because its services would hold a command's pipes open."""
    run = partial(subprocess.call, env=VARIABLES, stdout=DEVNULL, stderr=DEVNULL)
    Path(VARIABLES["WINEPREFIX"]).mkdir(exist_ok=True)
    run([WINE.with_name("wineserver"), "--persistent"])
    try:
        run([WINE, "winecfg", "-v", "win10"])
        yield
    finally:
        run([WINE.with_name("wineserver"), "--kill"])


def python(program: Path, home: Path, *arguments: str, exit_code: int = 0) -> str:
    """What it prints to a pipe, which must be UTF-8."""
    done = subprocess.run(
        [WINE, program, *arguments],
        cwd=home,
        env={**VARIABLES, "GRADE_DATA": windows_path(home / "记录"), "LANGUAGE": "zh"},
        input=b"",
        capture_output=True,
        check=False,
    )
    if done.returncode != exit_code:
        printed = (done.stdout + done.stderr).decode(errors="replace")
        raise CaseError(f"`{' '.join(arguments)}` ended with {done.returncode}:\n{printed}")
    return done.stdout.decode()


def grade(home: Path, *arguments: str, exit_code: int = 0) -> str:
    program = ENVIRONMENT / "Scripts/python.exe"
    return python(program, home, "-m", "grader", *arguments, exit_code=exit_code)


def make_environment() -> None:
    """Students have one, and its `python.exe` only starts another process."""
    python(BASE_PYTHON, CACHE, "-m", "venv", "--without-pip", ENVIRONMENT.name)
    lines = [
        windows_path(ROOT),
        windows_path(PACKAGES),
        "import os; os.environ['KMP_AFFINITY'] = 'disabled'",  # Wine lacks what OpenMP asks for
    ]
    (ENVIRONMENT / "Lib/site-packages/grader.pth").write_text("\n".join(lines), "utf-8")


def expect(wanted: str, text: str) -> None:
    if wanted not in text:
        raise CaseError(f"`{wanted}` is not in:\n{text}")


def reference(course: Path, assignment: str, home: Path) -> None:
    """Exit code 0 means that no automatic point was lost."""
    chosen = ["--course", windows_path(course)]
    expect("handout.md", grade(home, "start", assignment, *chosen))
    shutil.copytree(course / "reference" / assignment, home / assignment, dirs_exist_ok=True)
    expect("report.html", grade(home, "submit", assignment, *chosen))


def graded_xor(work: Path, code: str) -> str:
    """The `xor` item of the warm-up's result, for work that has only this code."""
    work.mkdir()
    (work / "solution.py").write_text(code, "utf-8")
    (work / "数据.txt").write_text("1", "utf-8")
    options = ["--assignment", "warmup", "--json", "--lang", "en"]
    result = json.loads(grade(work.parent, "submit", work.name, *options, exit_code=1))
    return next(json.dumps(item) for item in result["items"] if item["id"] == "xor")


def endless_loop(home: Path) -> None:
    expect("was stopped", graded_xor(home / "死循环", ENDLESS_LOOP))


def open_file(home: Path) -> None:
    """The grader puts back a file that the code has emptied, though the code still has it open."""
    expect('"id": "xor", "status": "passed"', graded_xor(home / "未关闭", OPEN_FILE))


def zipped_notebook(home: Path) -> None:
    """The starter notebook, with the reference in its place and a cell that plots."""
    expect("solution.ipynb", grade(home, "start", "warmup", "笔记本", "--notebook"))
    work, sample = home / "笔记本", ROOT / "reference/warmup"
    shutil.copytree(sample, work, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.py"))
    notebook = json.loads((work / "solution.ipynb").read_bytes())
    cell = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    sources = [(sample / "solution.py").read_text("utf-8"), PLOTTING]
    notebook["cells"] = [{**cell, "source": source} for source in sources]
    (work / "solution.ipynb").write_text(json.dumps(notebook, indent=1), "utf-8", newline="\r\n")
    shutil.make_archive(str(home / "warmup 最终版"), "zip", home, work.name)
    expect("report.html", grade(home, "submit", "warmup 最终版.zip", "--out", "反馈"))


def named_mistake(home: Path) -> None:
    """To name it, the grader runs the code again and watches torch."""
    work = shutil.copytree(ROOT / "reference/hw05", home / "hw05 有错")
    lines = (work / "solution.py").read_text("utf-8").splitlines(keepends=True)
    kept = (line for line in lines if "zero_grad" not in line)
    (work / "solution.py").write_text("".join(kept), "utf-8")
    expect("missing-zero-grad", grade(home, "submit", work.name, "--json", exit_code=1))


def studying(home: Path) -> None:
    expect("感知机", grade(home, "list"))
    expect("知识点", grade(home, "progress"))
    expect("lesson.html", grade(home, "lesson", "--out", "讲义"))
    expect("感知机", (home / "讲义/lesson.html").read_text("utf-8"))


CASES: dict[str, Callable[[Path], None]] = {
    **{p.stem: partial(reference, ROOT, p.stem) for p in sorted(ROOT.glob("rubrics/*.yaml"))},
    "cnn": partial(reference, ROOT / "examples", "cnn"),  # it has `given/` and `@inside`
    "endless-loop": endless_loop,
    "open-file": open_file,
    "zipped-notebook": zipped_notebook,
    "named-mistake": named_mistake,
    "studying": studying,
}


def passes(name: str, home: Path) -> bool:
    began = time.monotonic()
    try:
        CASES[name](home)
    except CaseError as error:
        print(f"{name}: FAILED. {error}", flush=True)
        return False
    print(f"{name}: passed in {time.monotonic() - began:.0f} s", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--jobs", type=int, default=2, help="how many cases run at once")
    chosen = parser.parse_args()
    names = chosen.cases or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    download()
    add_missing_library()
    with running_wine(), tempfile.TemporaryDirectory(prefix="张三 的作业 ") as home:
        make_environment()
        with ThreadPoolExecutor(chosen.jobs) as pool:
            return list(pool.map(partial(passes, home=Path(home)), names)).count(False)


if __name__ == "__main__":
    sys.exit(main())
