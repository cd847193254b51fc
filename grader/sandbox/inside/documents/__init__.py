"""Turns a PDF, a word processor's file or a photo into HTML and pictures, inside the sandbox.

Every student process has this package, so it imports its libraries only when they are needed.
"""

from __future__ import annotations

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.sandbox.inside.documents.office import office_html

MAX_PAGES = 60
MAX_PICTURES = 200
_PAGE_WIDTH = 1400
_MAX_SIDE = 2400

_pictures: list[bytes] = []  # fetched one by one, since a message is too small for them all


def convert(file: str) -> tuple[str, str, int, int]:
    """HTML whose pictures have numbers for addresses, the text, and how many pictures and pages.

    Without HTML, the pictures are the document. The content decides the format, not the name.
    """
    data = Path(file).read_bytes()
    if b"%PDF-" in data[:1024]:
        text, pages = _draw_pdf(data)
        return "", text, len(_pictures), pages
    if data.startswith(b"PK"):
        html = office_html(data, _add_picture)
        return html, "", len(_pictures), 0
    if data.startswith(rb"{\rtf"):
        from striprtf.striprtf import rtf_to_text

        return "", rtf_to_text(data.decode("latin-1"), errors="replace"), 0, 0
    _keep(_open(data))
    return "", "", 1, 0


def picture(number: int) -> bytes:
    return _pictures[number]


def _draw_pdf(data: bytes) -> tuple[str, int]:
    import pypdfium2

    document = pypdfium2.PdfDocument(data)
    document.init_forms()  # or what was typed into a form is not drawn
    texts = []
    for number in range(min(len(document), MAX_PAGES)):
        page = document[number]
        width, height = page.get_size()
        _keep(page.render(scale=min(_PAGE_WIDTH / width, 5 * _MAX_SIDE / height)).to_pil())
        texts.append(page.get_textpage().get_text_bounded())
        page.close()
    return "\n\n".join(texts), len(document)


def _add_picture(data: bytes) -> str:
    """Its address. One that cannot be drawn, such as a metafile, gets one that leads nowhere."""
    with suppress(Exception):
        if len(_pictures) < MAX_PICTURES:
            _keep(_open(data))
            return str(len(_pictures) - 1)
    return ""


def _open(data: bytes) -> Any:
    from PIL import Image, ImageOps

    with suppress(ImportError):
        import pi_heif

        pi_heif.register_heif_opener()
    image = Image.open(io.BytesIO(data))
    image.thumbnail((_MAX_SIDE, _MAX_SIDE))
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)


def _keep(image: Any) -> None:
    saved = io.BytesIO()
    image.convert("RGB").save(saved, "JPEG", quality=80)
    _pictures.append(saved.getvalue())
