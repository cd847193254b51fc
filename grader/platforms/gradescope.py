"""One run of a Gradescope autograder: `python -m grader.platforms.gradescope /autograder`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from msgspec.structs import replace

from grader.course import Assignment
from grader.disclosure import Audience
from grader.files import replace_file
from grader.grading import crashed
from grader.platforms import formats
from grader.platforms.bundles import open_bundle
from grader.platforms.gradescope_attempts import EarlierAttempts
from grader.platforms.running import grade_confined
from grader.reports.plain import item_text
from grader.reports.wording import draw_of

# The checks, the warm template, and the pages of it that a student process copies.
GRADER_MB = 512


def main(root: Path) -> int:
    assignment, settings = open_bundle(root / "source")
    _fit_into(assignment, settings.memory_mb)
    attempts = EarlierAttempts(root / "submission_metadata.json", settings.attempts)
    failed = formats.gradescope(crashed(assignment, ""), settings.language)
    if attempts.are_used_up:
        _write(root, attempts.not_counting(failed, attempts.refusal()))
        return 0
    _write(root, attempts.not_counting(failed))  # it stays if this process is killed
    result = grade_confined(assignment, root / "submission", [root], settings.key)
    document = formats.gradescope(result, settings.language)
    counts = not result.has_error and result.problem is None
    _write(root, attempts.counting(document) if counts else attempts.not_counting(document))
    print(draw_of(result))  # only staff see this output
    for item in result.items:
        details = item_text(result, item.id, Audience.STAFF, settings.language)
        print(f"\n{item.title}\n{details}")
    return 3 if result.has_error else 0


def _write(root: Path, document: formats.Document) -> None:
    replace_file(root / "results/results.json", json.dumps(document, indent=2).encode())


def _fit_into(assignment: Assignment, memory_mb: int) -> None:
    """Our limit must come first: it fails one check, where the container's ends the whole run."""
    limits = assignment.rubric.limits
    limits = replace(limits, memory_mb=min(limits.memory_mb, memory_mb - GRADER_MB))
    assignment.rubric = replace(assignment.rubric, limits=limits)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
