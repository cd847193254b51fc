"""What a teacher uploads to Classroom 50 or Gradescope: the grader, a course and their settings."""

from __future__ import annotations

import hashlib
import io
import stat
import zipfile
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.authoring.release import Files, frozen_habits, released_course, under
from grader.course import Assignment, Course
from grader.errors import CourseError, UserError
from grader.files import write_privately
from grader.grading import PRACTICE_KEY, Grader, crashed, new_key
from grader.platforms import platform_json
from grader.platforms.engine import engine_files, platform_file
from grader.text import _, current_language
from grader.user_data import user_data_folder

VERSION = 1
SETTINGS = "settings.json"


class BundleSettings(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    assignment: str
    language: str
    key: bytes = PRACTICE_KEY
    memory_mb: int = 0  # of the whole container
    attempts: int | None = None


def open_bundle(folder: Path) -> tuple[Assignment, BundleSettings]:
    settings = msgspec.json.decode((folder / SETTINGS).read_bytes(), type=BundleSettings)
    current_language.set(settings.language)
    return Course(folder / "course").assignment(settings.assignment), settings


def classroom50_files(assignment: Assignment, language: str) -> Files:
    """Anybody can download these."""
    return {
        "autograder.py": platform_file("autograder.py"),
        SETTINGS: msgspec.json.encode(BundleSettings(assignment=assignment.id, language=language)),
        **under("course", released_course([assignment])),
        **under("engine", engine_files([assignment])),
    }


def write_gradescope_zip(
    assignment: Assignment, path: Path, language: str, memory_mb: int, attempts: int | None
) -> None:
    course = assignment.course
    if course.outline.released:
        raise CourseError(_("This is a released course, so it has no hidden checks to run."))
    with Grader(course, own_work=True) as grader:
        grader.suite(assignment.id)  # broken checks are found now, and not by the first student
        habits = frozen_habits(grader, assignment, with_hidden=True)
    settings = BundleSettings(
        assignment=assignment.id,
        language=language,
        key=_lasting_key(assignment, path),
        memory_mb=memory_mb,
        attempts=attempts,
    )
    files = {
        "setup.sh": platform_file("setup.sh"),
        "run_autograder": platform_file("run_autograder"),
        "failed.json": platform_json("gradescope", crashed(assignment, ""), language),
        SETTINGS: msgspec.json.encode(settings),
        **{
            f"course/{p.relative_to(course.root).as_posix()}": p.read_bytes()
            for p in assignment.sources
        },
        **under("course", habits),
        **under("engine", engine_files([assignment])),
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode would be ignored
            entry.external_attr = (stat.S_IFREG | (0o755 if data[:2] == b"#!" else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_privately(path, content.getvalue())


def _lasting_key(assignment: Assignment, path: Path) -> bytes:
    """The key of the zip that is being replaced, or else the one that this user last used."""
    course = hashlib.sha256(assignment.course.outline.title.source.encode()).hexdigest()[:12]
    remembered = user_data_folder() / "gradescope" / f"{course}-{assignment.id}.key"
    key = _key_in(path, assignment.id) if path.exists() else b""
    key = key or (remembered.read_bytes() if remembered.exists() else b"") or new_key()
    write_privately(remembered, key)
    return key


def _key_in(path: Path, assignment_id: str) -> bytes:
    foreign = _(
        "{file} exists, and is not the autograder of {id}. Choose another name.",
        file=path,
        id=assignment_id,
    )
    try:
        with zipfile.ZipFile(path) as archive:
            stored = msgspec.json.decode(archive.read(SETTINGS), type=dict[str, object])
        if isinstance(version := stored.get("version"), int) and version > VERSION:
            raise UserError(_("{file} was written by a newer `grade`.", file=path))
        settings = msgspec.convert(stored, BundleSettings)
    except (zipfile.BadZipFile, KeyError, msgspec.DecodeError):
        raise UserError(foreign) from None
    if settings.assignment != assignment_id or settings.key == PRACTICE_KEY:
        raise UserError(foreign)
    return settings.key
