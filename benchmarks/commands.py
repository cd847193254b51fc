"""How long one person waits for one command, beside a bare `import torch`."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from classes import CLASSES
from measure import GRADE, Seconds, row, timed


def commands(work: Path) -> dict[str, list[str | Path]]:
    def submit(name: str) -> list[str | Path]:
        (student,) = CLASSES[name].write(1, work / name)
        options = ["--assignment", CLASSES[name].assignment, "--out", str(work / "out")]
        return [GRADE, "submit", student.folder, "--local", *options]

    CLASSES["hw01"].write(20, work / "class")
    batch: list[str | Path] = [GRADE, "batch", work / "class", "--assignment", "hw01"]
    timed(*batch, "--out", work / "grades")
    return {
        '`python -c "import torch"`': [sys.executable, "-c", "import torch"],
        "`grade submit`, hw01": submit("hw01"),
        "`grade submit`, an hw05 notebook with its ten runs": submit("hw05-real"),
        "`grade batch`, 20 students, unchanged": [*batch, "--out", work / "grades"],
        "`grade list`": [GRADE, "list"],
        "`grade --help`": [GRADE, "--help"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--clock", choices=Seconds._fields, default="wall")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["GRADE_DATA"] = work
        chosen = commands(Path(work))
        # They take turns, so that a change in the machine's load falls on all alike.
        rounds = [
            [getattr(timed(*command), options.clock) for command in chosen.values()]
            for _round in range(options.rounds)
        ]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    row("Command", "Seconds", "Times the import", is_head=True)
    for name, seconds in zip(chosen, medians, strict=True):
        row(name, f"{seconds:.2f}", f"{seconds / medians[0]:.2f}")


if __name__ == "__main__":
    main()
