"""What a marker takes away: the sheet, and a page with the write-ups in the same order."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from grader.errors import UserError
from grader.exports.review_sheet import Task, review_items, tasks, write_sheet
from grader.files import draft_of, write_privately
from grader.gradebook import Gradebook
from grader.reports.templates import environment
from grader.text import Text, _
from grader.writeups.anonymise import neutral_name
from grader.writeups.conversion import Converter
from grader.writeups.listings import style_sheet
from grader.writeups.views import Addresses, Views

SHEET_FILE = "review.csv"
PAGE_FILE = "writeups.html"
FILES_PAGE = "attempt.html"


def write_review_folder(
    book: Gradebook,
    assignment_id: str,
    folder: Path,
    language: str,
    *,
    marked: bool = False,
    guide: Mapping[str, Text] | None = None,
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
    with closing(Converter(book.folder)) as converter, draft_of(folder / PAGE_FILE) as page:
        parts = _template(PAGE_FILE, language).generate(
            outline=outline,
            marking_guide=guide or {},
            automatic={item.id: item.title for item in outline.items if not item.criteria},
            entries=((task, _views(book, task, converter, folder, language)) for task in work),
            style=style_sheet(),
        )
        page.writelines(part.encode() for part in parts)
    with draft_of(folder / SHEET_FILE) as sheet:
        write_sheet(review_items(book, assignment_id), work, sheet)
    return len(work)


def _views(
    book: Gradebook, task: Task, converter: Converter, folder: Path, language: str
) -> dict[str, Markup]:
    attempt = task.standing.attempt
    submission = book.attempts.submission(attempt.id)
    downloads = {}
    for number, name in enumerate(sorted(submission.files)):
        downloads[name] = f"files/{neutral_name(attempt.id, number, name)}"
        write_privately(folder / downloads[name], submission.files[name])

    def copy_picture(name: str) -> str:
        if path := converter.store.find(name):
            write_privately(folder / "pictures" / name, path.read_bytes())
        return f"pictures/{name}"

    views = Views(submission, converter, Addresses(copy_picture, downloads.__getitem__), language)
    writeup = book.writeups.read(attempt, task.item)
    shown = {"writeup": views.writeup(writeup), "source": views.source(writeup)}
    # On a page of their own: a class's code would make the main page too large to open.
    template = _template(FILES_PAGE, language)
    page = template.render(student=task.student, files=views.files(), style=style_sheet())
    write_privately(folder / f"attempt-{attempt.id}.html", page.encode())
    return shown


def _template(name: str, language: str) -> Template:
    return environment(language, Path(__file__).parent / "templates").get_template(name)
