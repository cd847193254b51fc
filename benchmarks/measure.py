"""Times commands as an installed `grade` would run them."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import platformdirs

ROOT = Path(__file__).resolve().parent.parent
GRADE = str(Path(sys.executable).with_name("grade"))
CACHE = platformdirs.user_cache_path("mlp-grader-benchmarks")


class Seconds(NamedTuple):
    wall: float
    cpu: float  # of the command and all the processes that it waited for


def timed(*command: str | Path) -> Seconds:
    start, spent = time.perf_counter(), cpu_of_children()
    subprocess.run(command, check=True, capture_output=True)
    return Seconds(time.perf_counter() - start, cpu_of_children() - spent)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cores() -> int:
    return len(os.sched_getaffinity(0))


def row(*cells: str, is_head: bool = False) -> None:
    """Print a row of a Markdown table, ready for docs/benchmarks.md."""
    print("|", " | ".join(cells), "|", flush=True)
    if is_head:
        print("|---" * len(cells) + "|")
