"""Time every assignment through `submit`, `batch` and the server, on right and wrong work."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from classes import GRADE, ROOT, cores, mixed_class, timed
from live_server import enrol, serving, signed_in

from grader.course import load_course
from grader.intake import read_submission

ROUNDS = 7


def medians(commands: dict[str, list[str | Path]]) -> dict[str, float]:
    """The commands take turns, so that a change in the machine's load falls on all alike."""
    rounds = [[timed(*command) for command in commands.values()] for _round in range(ROUNDS)]
    return dict(zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def time_server(assignment: str, students: list[Path], folder: Path) -> float:
    """From the first upload to a newly started server, until the last result is ready."""
    _staff, tokens = enrol(folder, len(students))
    with serving(folder) as (url, _pid):
        clients = [signed_in(url, token) for token in tokens]
        start, receipts = time.perf_counter(), []
        for client, student in zip(clients, students, strict=True):
            files = [("files", file) for file in read_submission(student).files.items()]
            reply = client.post(f"/api/assignments/{assignment}/attempts", files=files)
            receipts.append(reply.raise_for_status().json()["id"])
        for client, receipt in zip(clients, receipts, strict=True):
            while client.get(f"/api/attempts/{receipt}").json()["stage"] != "graded":
                time.sleep(0.1)
        return time.perf_counter() - start


def survey(ids: list[str], size: int, work: Path) -> None:
    def submit(assignment: str) -> list[str | Path]:
        return [GRADE, "submit", ROOT / "reference" / assignment, "--local", "--out", work / "out"]

    basics = medians(
        {
            "import torch": [sys.executable, "-c", "import torch"],
            "grade submit hw01": submit("hw01"),
            "grade --help": [GRADE, "--help"],
            "grade list": [GRADE, "list"],
        }
    )
    for name, seconds in basics.items():
        print(f"{name:20}{seconds:6.2f} s {seconds / basics['import torch']:6.2f}x import torch")
    print(f"\nSeconds, on {cores()} cores. The class is {size} students, half of them wrong.")
    print(f"{'':8}{'submit':>8}{'batch':>8}{'server':>8}")
    for assignment in ids:
        folder = work / assignment
        students = mixed_class(assignment, size, folder / "class")
        alone = statistics.median(timed(*submit(assignment)) for _round in range(3))
        options: list[str | Path] = ["--assignment", assignment, "--out", folder / "grades"]
        batch = timed(GRADE, "batch", folder / "class", *options)
        server = time_server(assignment, students, folder / "served")
        print(f"{assignment:8}{alone:8.2f}{batch:8.1f}{server:8.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignments", nargs="*", default=load_course().ids)
    parser.add_argument("--size", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["GRADE_DATA"] = work
        survey(options.assignments, options.size, Path(work))


if __name__ == "__main__":
    main()
