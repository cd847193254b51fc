"""What a marker takes away: the sheet, and a page with the write-ups in the same order."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path, PurePosixPath

from markupsafe import Markup

from grader.errors import UserError
from grader.exports.markdown import render_markdown
from grader.exports.packs import pack_files
from grader.exports.review_sheet import Task, review_items, tasks, write_sheet
from grader.files import draft_of, replace_file
from grader.gradebook import Gradebook
from grader.gradebook.writeups import read_writeup
from grader.reports.markup import as_html
from grader.reports.templates import environment
from grader.text import _

SHEET_FILE = "review.csv"
PAGE_FILE = "writeups.html"


def write_review_folder(
    book: Gradebook, assignment_id: str, folder: Path, language: str, *, marked: bool = False
) -> int:
    """The number of write-ups. If there are none, nothing is written."""
    work = list(tasks(book, assignment_id, marked=marked))
    if not work:
        return 0
    if (folder / SHEET_FILE).exists():
        message = _(
            "{file} is there already, and may hold marks. Choose another folder.",
            file=folder / SHEET_FILE,
        )
        raise UserError(message)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    outline = book.rules.outline(assignment_id)
    template = environment(language, Path(__file__).parent / "templates").get_template(PAGE_FILE)
    parts = template.generate(
        outline=outline,
        automatic={item.id: item.title for item in outline.items if not item.criteria},
        entries=((task, _rendered(book, task, folder, language)) for task in work),
    )
    with draft_of(folder / PAGE_FILE) as page:
        page.writelines(part.encode() for part in parts)
    with draft_of(folder / SHEET_FILE) as sheet:
        write_sheet(review_items(book, assignment_id), work, sheet)
    return len(work)


def _rendered(book: Gradebook, task: Task, folder: Path, language: str) -> Markup:
    submission = book.attempts.submission(task.standing.attempt.id)
    writeup = read_writeup(submission, task.item)
    if writeup is None:
        archive = f"files/{task.standing.attempt.id}.zip"
        with draft_of(folder / archive) as file:
            pack_files(submission, file)
        message = _(
            "`{file}` cannot be shown. The student's files are in `{archive}`.",
            file=task.item.file,
            archive=archive,
        )
        return as_html(message, language)
    text, pictures = writeup
    addresses = {name: _save_picture(name, content, folder) for name, content in pictures.items()}
    return render_markdown(text, addresses, addresses.__getitem__)


def _save_picture(name: str, content: bytes, folder: Path) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".svg":  # as a file, it could be opened by itself and run its scripts
        return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
    address = f"pictures/{hashlib.sha256(content).hexdigest()[:24]}{suffix}"
    replace_file(folder / address, content)
    return address
