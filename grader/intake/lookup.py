"""Finding the file that a student meant, and refusing to guess between two."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from grader.errors import Location, NotStartedError, SubmissionError
from grader.intake.archives import too_large
from grader.intake.contents import sha256_of
from grader.intake.decoding import decode_text
from grader.intake.names import canonical, fits_pattern, is_work
from grader.intake.reading import passed_over
from grader.intake.submission import Submission
from grader.text import _, listed


def find_file(submission: Submission, name: str) -> str | None:
    """The path in `submission.files` of the file meant by `name`, or None.

    A file of that name in any letter case is preferred to a renamed one (`answers (1).yaml`,
    `s001_answers.yaml`), and one at the top to one in a folder.
    """
    meant = canonical(name)
    stem, dot, suffix = meant.rpartition(".")
    renamed = re.compile(rf"(?<![a-z]){re.escape(stem)}(?![a-z]).*{re.escape(dot + suffix)}$")
    tests: list[Callable[[str], bool]] = [lambda path: canonical(path) == meant]
    if "/" in name:
        tests = [lambda path: f"/{path}".casefold().endswith(f"/{name}".casefold())]
    elif suffix in ("yaml", "csv", "md"):  # Pictures are referred to by their exact names.
        tests.append(lambda path: bool(renamed.search(canonical(path))))
    return next(filter(None, (choose(submission, fits, f"`{name}`") for fits in tests)), None)


def choose(submission: Submission, fits: Callable[[str], bool], wanted: str) -> str | None:
    """The one file that `fits`, at the top if any is there. Identical copies count as one."""
    paths = [path for path in (*submission.files, *submission.unread) if fits(path)]
    paths = [path for path in paths if "/" not in path] or paths
    if not paths:
        return None
    readable = [path for path in paths if path in submission.files]
    if not readable:
        raise SubmissionError(passed_over(submission.unread[paths[0]]), Location(paths[0]))
    versions = {sha256_of(submission.contents[path]) for path in readable if len(paths) > 1}
    if len(versions) > 1 or len(readable) < len(paths):
        raise _ambiguous(wanted, paths)
    return min(readable, key=lambda path: (len(path), path != path.lower(), path))


def _ambiguous(wanted: str, paths: Sequence[str]) -> SubmissionError:
    return SubmissionError(
        _(
            "More than one file could be {wanted}: {files}. "
            "Keep the one that you mean, under that name, and remove the rest.",
            wanted=wanted,
            files=listed(f"`{path}`" for path in sorted(paths)[:8]),
        )
    )


def require_file(
    submission: Submission,
    name: str,
    limit: int | None = None,
    stands_in: Callable[[str], bool] = lambda _path: False,
) -> str:
    """Like `find_file`, but failing that the only file that `stands_in`, and never None."""
    path = find_file(submission, name) or choose(submission, stands_in, f"`{name}`")
    if path is None:
        raise _missing(submission, name)
    if limit and len(submission.contents[path]) > limit:
        raise SubmissionError(too_large(limit), Location(path))
    return path


def _missing(submission: Submission, name: str) -> SubmissionError:
    stem, _dot, suffix = canonical(name).rpartition(".")
    similar = [
        path
        for path in submission.files
        if canonical(path).startswith(f"{stem}.")
        or (canonical(path).endswith(f".{suffix}") and is_work(path))
    ]
    if not similar:
        return NotStartedError(_("`{name}` is missing. Add it to your submission.", name=name))
    return SubmissionError(
        _(
            "`{name}` is missing. If you meant `{other}`, save it as plain text under that name.",
            name=name,
            other=similar[0],
        )
    )


def absent_files(submission: Submission, patterns: Sequence[str]) -> list[str]:
    """Those of a rubric's `files` that were not handed in, under any name that would do."""

    def is_there(pattern: str) -> bool:
        if any(fits_pattern(path, pattern) for path in (*submission.files, *submission.unread)):
            return True
        try:
            return pattern.endswith((".yaml", ".md")) and bool(find_file(submission, pattern))
        except SubmissionError:
            return True

    return [pattern for pattern in patterns if not is_there(pattern)]


def read_text(submission: Submission, name: str) -> str:
    path = require_file(submission, name)
    return decode_text(submission.files[path], path)
