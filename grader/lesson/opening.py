"""Shows the lesson on the learner's own machine."""

from __future__ import annotations

import hashlib
import os
import sys
import webbrowser
from pathlib import Path

from grader.course import Course
from grader.files import replace_file
from grader.user_data import user_data_folder


def own_folder(course: Course, language: str) -> Path:
    """Always the same place, so that a bookmark lasts."""
    name = hashlib.sha256(course.outline.title.source.encode()).hexdigest()[:8]
    return user_data_folder().resolve() / "lessons" / f"{name}-{language}"


def open_in_browser(page: Path, section: str | None) -> bool:
    # With no desktop, `webbrowser` would take over the terminal with a text browser.
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        return False
    if section:  # Windows and macOS drop the `#section` of a file's address
        forward = f'<meta http-equiv="refresh" content="0; url={page.name}#{section}">'
        page = page.with_name("section.html")
        replace_file(page, forward.encode())
    return webbrowser.open(page.as_uri())
