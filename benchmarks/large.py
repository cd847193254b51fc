"""Time, memory and storage for work near the limits: long code, and notebooks full of output."""

import argparse
import base64
import io
import os
import random
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import httpx
import nbformat
import psutil
from live_server import enrol, serving, signed_in
from measure import GRADE, ROOT, row
from PIL import Image

from grader.intake import read_submission

MB = 2**20
CODE_BYTES = 960 * 1024
SAMPLE = ROOT / "reference" / "hw01"
# What stands before each solution, again and again: its opening, its part and its end.
PADDING = {
    "Assignments": ("", "value_{0} = {0}\n", ""),
    "Functions": ("", "def scaled_{0}(x):\n    return x * {0} + 1\n\n", ""),
    "One pasted table of floats": ("DATA = [\n", "    [0.{0:06}, -1.{0:06}],\n", "]\n"),
    "One list of single digits": ("DATA = [", "7,", "]\n"),
    "The shortest statements": ("", "x = 1\n", ""),
}


def padded(opening: str, part: str, end: str) -> str:
    parts, size = [opening], 0
    while size < CODE_BYTES:
        parts.append(part.format(len(parts)))
        size += len(parts[-1])
    return "".join([*parts, end])


def submit(folder: Path) -> str:
    """Seconds, and the most memory that any one process had to itself."""
    start, peak = time.perf_counter(), 0
    command = [GRADE, "submit", ".", "--assignment", "hw01", "--local", "--out", "../feedback"]
    with psutil.Popen(command, cwd=folder, stdout=DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, *(each.memory_full_info().uss for each in family))
            time.sleep(0.1)
    return f"{time.perf_counter() - start:.1f} s, {peak / MB:.0f} MB"


def long_code(work: Path) -> None:
    right = (SAMPLE / "solution.py").read_text("utf-8")
    wrong = right.replace("ReLU()", "Identity()")
    assert wrong != right
    row("`grade submit`, hw01 after 960 KB of", "Right work", "Wrong work", is_head=True)
    for name, padding in {"Nothing": "", **{n: padded(*p) for n, p in PADDING.items()}}.items():
        figures = []
        for code in (right, wrong):
            folder = Path(tempfile.mkdtemp(dir=work))
            shutil.copy(SAMPLE / "answers.yaml", folder)
            (folder / "solution.py").write_text(padding + code, "utf-8")
            figures.append(submit(folder))
        row(name, *figures)


def notebook_with_pictures(student: int, attempt: int) -> bytes:
    """5 MB of pictures that do not compress. They stay as they are when the code is edited."""
    noise = random.Random(student)
    outputs = []
    for _picture in range(10):
        png = io.BytesIO()
        Image.frombytes("RGB", (360, 360), noise.randbytes(3 * 360 * 360)).save(png, "PNG")
        shown = {"image/png": base64.b64encode(png.getvalue()).decode()}
        outputs.append(nbformat.v4.new_output("display_data", shown))
    code = f"{(SAMPLE / 'solution.py').read_text('utf-8')}\nattempt = {attempt}"
    cell = nbformat.v4.new_code_cell(code, outputs=outputs)
    return str(nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))).encode()


def hand_in(client: httpx.Client, notebook: bytes) -> None:
    answers = read_submission(SAMPLE).files["answers.yaml"]
    files = [("files", ("solution.ipynb", notebook)), ("files", ("answers.yaml", answers))]
    receipt = client.post("/api/assignments/hw01/attempts", files=files).raise_for_status().json()
    while client.get(f"/api/attempts/{receipt['id']}").json()["stage"] != "graded":
        time.sleep(1)


def heavy_notebooks(folder: Path, count: int) -> None:
    _staff, tokens = enrol(folder, count)
    head = ("Server's memory: peak", "Afterwards", "Gradebook, for each student")
    row(f"{count} notebooks of 5 MB at once", *head, is_head=True)
    with serving(folder) as (url, pid), ThreadPoolExecutor(count) as threads:
        server, clients = psutil.Process(pid), [signed_in(url, token) for token in tokens]
        clients[0].get("/assignments").raise_for_status()
        row("Before", "", f"{server.memory_info().rss / MB:.0f} MB", "")
        for attempt in (1, 2, 3):
            notebooks = [notebook_with_pictures(student, attempt) for student in range(count)]
            uploads = [
                threads.submit(hand_in, *pair) for pair in zip(clients, notebooks, strict=True)
            ]
            peak = 0
            while not all(upload.done() for upload in uploads):
                peak = max(peak, server.memory_info().rss)
                time.sleep(0.02)
            for upload in uploads:
                upload.result()
            time.sleep(15)  # the reports and fingerprints are written
            stored = sum(file.stat().st_size for file in folder.glob("*.sqlite*")) / count / MB
            memory = (f"{size / MB:.0f} MB" for size in (peak, server.memory_info().rss))
            row(f"Attempt {attempt}", *memory, f"{stored:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["code", "notebooks"])
    parser.add_argument("--students", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["GRADE_DATA"] = work
        if options.only != "notebooks":
            long_code(Path(work))
            print()
        if options.only != "code":
            heavy_notebooks(Path(work) / "grades", options.students)


if __name__ == "__main__":
    main()
