"""Time and memory for each step of an instructor's week, in a small class and in a large one."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import psutil
from classes import Samples
from live_server import enrol, serving, signed_in
from measure import GRADE, row

ASSIGNMENT = "hw10"  # light, and with a write-up to review
PAGES = {
    "page: assignment": f"/staff/assignments/{ASSIGNMENT}",
    "page: class report": f"/staff/assignments/{ASSIGNMENT}/report",
    "page: students": "/staff/students",
    "page: review": f"/staff/assignments/{ASSIGNMENT}/review/discussion",
}

Measure = tuple[float, float]  # seconds, and the main process's peak megabytes


def measured(*words: str | Path) -> Measure:
    start, peak = time.perf_counter(), 0
    with psutil.Popen([GRADE, *words], stdout=DEVNULL, stderr=DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0, words
    return time.perf_counter() - start, peak / 2**20


def week(size: int, work: Path) -> Iterator[tuple[str, Measure]]:
    grades = work / "grades"
    Samples(ASSIGNMENT).write(size, work / "class")
    staff, _tokens = enrol(grades, size)
    batch: list[str | Path] = ["batch", work / "class", "--assignment", ASSIGNMENT, "--out", grades]
    yield "batch", measured(*batch)
    yield "batch, unchanged", measured(*batch)
    yield "class report", measured("report", grades, ASSIGNMENT)
    yield "export: CSV", measured("export", grades, ASSIGNMENT, "--out", work / "grades.csv")
    pack: list[str | Path] = ["--reports", "folders", "--out", work / "reports.zip"]
    yield "export: reports", measured("export", grades, ASSIGNMENT, *pack)
    with serving(grades) as (url, pid), signed_in(url, staff) as client:
        for name, path in PAGES.items():
            seconds = client.get(path).raise_for_status().elapsed.total_seconds()
            yield name, (seconds, psutil.Process(pid).memory_info().rss / 2**20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[300, 3000])
    sizes, columns = parser.parse_args().sizes, []
    for size in sizes:
        with tempfile.TemporaryDirectory() as work:
            columns.append(dict(week(size, Path(work))))
    row("", *(f"{size:,}" for size in sizes), is_head=True)
    for name in columns[0]:
        row(name, *("{:.2f} s, {:.0f} MB".format(*column[name]) for column in columns))


if __name__ == "__main__":
    main()
