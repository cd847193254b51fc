"""Time every assignment through `submit`, `batch` and the server, on right and wrong work."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from classes import Samples, require_right_grades
from live_server import enrol, serving, signed_in
from measure import GRADE, ROOT, cores, row, timed

from grader.course import load_course
from grader.intake import read_submission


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

    print(f"Seconds, on {cores()} cores. The class is {size} students, half of them wrong.\n")
    row("", "`submit`", "`batch`", "Server", is_head=True)
    for assignment in ids:
        folder = work / assignment
        students = Samples(assignment).write(size, folder / "class")
        alone = statistics.median(timed(*submit(assignment)).wall for _round in range(3))
        options: list[str | Path] = ["--assignment", assignment, "--out", folder / "grades"]
        batch = timed(GRADE, "batch", folder / "class", *options).wall
        require_right_grades(load_course().assignment(assignment), students, folder / "grades")
        server = time_server(assignment, [each.folder for each in students], folder / "served")
        row(assignment, f"{alone:.2f}", f"{batch:.1f}", f"{server:.1f}")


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
