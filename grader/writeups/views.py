"""An attempt as safe HTML: its write-up, the write-up as it was typed, or all of its files."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from markupsafe import Markup

from grader.errors import SubmissionError
from grader.intake import Submission, decode_text
from grader.intake.contents import Content, LazyFiles, whole
from grader.intake.names import DOCUMENTS, PICTURES, suffix_of
from grader.intake.notebooks import SavedCell, saved_cells
from grader.intake.writeup import Writeup
from grader.reports.markdown import render_markdown
from grader.reports.markup import as_html
from grader.reports.safe_html import Picture, safe_html
from grader.reports.templates import environment
from grader.text import Text, _
from grader.writeups.anonymise import Anonymiser
from grader.writeups.conversion import Converted, Converter
from grader.writeups.listings import listing, text_of_html
from grader.writeups.pictures import Pictures, take_embedded

TEMPLATES = Path(__file__).parent / "templates"

_BROWSERS_SHOW = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_MAX_TAGS = 50_000  # nested, they take quadratic time to parse
_MAX_FILES_SHOWN = 40
_MAX_FILE_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Addresses:
    """Where the page finds a picture in the converter's store, and a file to download."""

    picture: Callable[[str], str]
    download: Callable[[str], str]


class Views:
    """Each is made for one page. With an `anonymiser`, no view names the authors if it can help."""

    def __init__(
        self,
        submission: Submission,
        converter: Converter,
        addresses: Addresses,
        language: str,
        anonymiser: Anonymiser | None = None,
    ) -> None:
        self._submission = submission
        self._converter = converter
        self._addresses = addresses
        self._language = language
        self._anonymiser = anonymiser
        self._pictures = Pictures(converter, addresses.picture, language)

    def writeup(self, writeup: Writeup) -> Markup:
        bodies = {name: self._typed(name, text) for name, text in writeup.texts.items()}
        bodies |= {name: self._document(data) for name, data in writeup.documents.items()}
        for name, cells in writeup.notebooks.items():
            bodies[name] = Markup().join(self._cells(name, cells, with_code=False))
        for name, data in writeup.pictures.items():
            if name not in self._pictures.placed:
                bodies[name] = self._picture(name, data)
        return self._page(bodies)

    def source(self, writeup: Writeup) -> Markup:
        texts = _plain_texts(writeup, self._converter)
        bodies = {name: self._listing(text, "") for name, text in texts.items()}
        return self._page(bodies | dict.fromkeys(writeup.pictures, Markup()))

    def files(self) -> Markup:
        """The code first. Past the first few dozen, a file is only offered for download."""
        files = self._submission.contents
        names = sorted(files, key=lambda name: (suffix_of(name) not in (".py", ".ipynb"), name))
        bodies = {name: self._file(name, files[name]) for name in names[:_MAX_FILES_SHOWN]}
        return self._page(bodies | dict.fromkeys(names[_MAX_FILES_SHOWN:], Markup()))

    def _page(self, bodies: Mapping[str, Markup]) -> Markup:
        hidden = self._anonymiser
        html = (
            environment(self._language, TEMPLATES)
            .get_template("writeup.html")
            .render(
                bodies=bodies,
                unread=self._submission.unread,
                label=hidden.file_name if hidden else str,
                download=self._addresses.download,
                is_anonymous=bool(hidden),
                has_pictures=self._pictures.count > 0,
            )
        )
        return hidden.over(html) if hidden else Markup(html)

    def _file(self, name: str, content: Content) -> Markup:
        kind = suffix_of(name)
        if kind not in (*PICTURES, *DOCUMENTS, ".ipynb") and len(content) > _MAX_FILE_BYTES:
            return self._cannot_show()
        data = whole(content)
        if kind in PICTURES:
            return self._picture(name, data)
        if kind in DOCUMENTS:
            return self._document(data)
        try:
            if kind == ".ipynb":
                return Markup().join(self._cells(name, saved_cells(data, name), with_code=True))
            return self._listing(decode_text(data, name), kind)
        except SubmissionError:
            return self._cannot_show()

    def _typed(self, name: str, text: str, attached: Mapping[str, bytes] = {}) -> Markup:
        text, pasted = take_embedded(text)
        files = LazyFiles({**attached, **pasted, **self._submission.contents})
        picture = partial(self._pictures.linked, files=files, beside=name)
        kind = suffix_of(name)
        if kind in (".html", ".htm"):
            return self._html(text, picture)
        return self._listing(text, kind) if kind == ".tex" else render_markdown(text, picture)

    def _document(self, data: bytes) -> Markup:
        converted = self._converter.convert(data)
        if converted.html:
            return self._html(converted.html, partial(self._numbered, converted))
        if converted.pictures:
            pages = Markup().join(map(self._pictures.stored, converted.pictures))
            shown, cut = len(converted.pictures), Markup()
            if converted.pages > shown:
                message = _(
                    "Only {shown} of its {pages} pages are shown. Download it to read the rest.",
                    shown=shown,
                    pages=converted.pages,
                )
                cut = self._notice(message)
            return Markup('{}<div class="pages">{}</div>').format(cut, pages)
        if converted.text.strip():
            message = _("Only the text is shown. Download the file for pictures and equations.")
            return self._notice(message) + self._listing(converted.text, "")
        return self._cannot_show()

    def _html(self, html: str, picture: Picture) -> Markup:
        return safe_html(html, picture) if html.count("<") <= _MAX_TAGS else self._cannot_show()

    def _numbered(self, converted: Converted, address: str) -> Markup:
        names = {str(number): name for number, name in enumerate(converted.pictures)}
        return (
            self._pictures.stored(names[address]) if address in names else self._pictures.missing()
        )

    def _picture(self, name: str, data: bytes) -> Markup:
        if shown := self._pictures.show(data):
            return shown
        if suffix_of(name) in (".heic", ".heif") and not find_spec("pi_heif"):
            message = _("Download this photo, or install the `heic` extra to see it here.")
            return self._notice(message)
        return self._cannot_show()

    def _cells(self, name: str, cells: list[SavedCell], with_code: bool) -> Iterator[Markup]:
        for cell in cells:
            if not cell.is_code:
                yield self._typed(name, cell.source, cell.pictures)
                continue
            if with_code:
                yield self._listing(cell.source, ".py")
            if with_code and cell.printed:
                yield Markup('<div class="printed">{}</div>').format(
                    self._listing(cell.printed, "")
                )
            for plot in cell.pictures.values():
                yield self._pictures.show(plot) or self._pictures.missing()

    def _listing(self, text: str, kind: str) -> Markup:
        # Highlighting would split a name between tags, where it could not be found.
        return listing(
            self._anonymiser.cover(text) if self._anonymiser else text, kind, self._language
        )

    def _cannot_show(self) -> Markup:
        return self._notice(_("This file cannot be shown here. Download it to read it."))

    def _notice(self, message: Text) -> Markup:
        return Markup('<p class="notice warn">{}</p>').format(as_html(message, self._language))


def plain_text(writeup: Writeup, converter: Converter) -> str:
    """For the difference between two revisions. A line stands for each picture and document."""
    plots = (p for cells in writeup.notebooks.values() for c in cells for p in c.pictures.values())
    attached = [
        *writeup.documents.items(),
        *writeup.pictures.items(),
        *((".png", p) for p in plots),
    ]
    lines = [
        f"[{hashlib.sha256(data).hexdigest()[:8]}{suffix_of(name)}]" for name, data in attached
    ]
    return "\n\n".join([*_plain_texts(writeup, converter).values(), *lines])


def _plain_texts(writeup: Writeup, converter: Converter) -> dict[str, str]:
    texts = dict(writeup.texts)
    for name, data in writeup.documents.items():
        converted = converter.convert(data)
        texts[name] = converted.text or text_of_html(converted.html)
    for name, cells in writeup.notebooks.items():
        texts[name] = "\n\n".join(cell.source for cell in cells if not cell.is_code)
    return {name: take_embedded(text)[0] for name, text in texts.items()}


def needs_converting(name: str) -> bool:
    return suffix_of(name) in (*DOCUMENTS, *PICTURES) and suffix_of(name) not in _BROWSERS_SHOW


def prepare(writeup: Writeup, converter: Converter) -> None:
    """Convert now what would keep a marker waiting."""
    for name, data in (writeup.documents | writeup.pictures).items():
        if needs_converting(name):
            converter.convert(data)
