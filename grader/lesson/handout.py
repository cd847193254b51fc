"""A handout as HTML, for a page that shows it."""

from __future__ import annotations

import mimetypes
from base64 import b64encode
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup

from grader.lesson.page import prose_parser


@lru_cache(maxsize=32)
def render_handout(text: str, folder: Path) -> Markup:
    """Without its title, which the page has. Pictures in the assignment's `folder` are embedded."""
    markdown = prose_parser(html=True)  # the course is trusted, and its comments must not show
    tokens = markdown.parse(text)
    if tokens and tokens[0].tag == "h1":
        tokens = tokens[3:]
    for child in (child for token in tokens for child in token.children or []):
        if child.type == "image":
            child.attrSet("src", _embedded(str(child.attrGet("src")), folder))
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def _embedded(address: str, folder: Path) -> str:
    kind = mimetypes.guess_type(address)[0] or ""
    if kind.startswith("image/") and not address.startswith("data:"):
        for place in (folder, folder / "given", folder / "starter"):
            path = (place / unquote(address)).resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file():
                return f"data:{kind};base64,{b64encode(path.read_bytes()).decode()}"
    return address
