"""Grading on other people's platforms: GitHub Actions, Classroom 50 and Gradescope."""

from __future__ import annotations

import json

from grader.platforms import formats
from grader.result import Result


def platform_json(platform: str, result: Result, language: str) -> bytes:
    """A result as `platform` reads it. It is empty where any document would be taken as a grade."""
    writers = {
        "classroom": formats.classroom,
        "classroom50": formats.classroom50,
        "gradescope": formats.gradescope,
    }
    document = writers[platform](result, language)
    return b"" if document is None else f"{json.dumps(document, indent=2)}\n".encode()
