"""Turns a lesson's Markdown into its page."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.container import container_plugin

from grader.course import Course
from grader.course.lesson import SECTION, read_prose
from grader.reports.formulas import FORMULA, render_formula
from grader.reports.safe_html import safe_html
from grader.reports.templates import environment
from grader.text import Text

TEMPLATES = Path(__file__).parent / "templates"

_SCRIPT = (TEMPLATES / "playground.js").read_text("utf-8")
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
SCRIPT_SOURCE = f"'sha256-{_SCRIPT_HASH}'"
POLICY = (
    f"default-src 'none'; script-src {SCRIPT_SOURCE}; style-src 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'"
)
_FORMULA = re.compile(FORMULA, re.VERBOSE)


def render_lesson(course: Course, language: str) -> str:
    template = environment(language, TEMPLATES).get_template("lesson.html")
    return template.render(lesson_values(course, language), policy=POLICY)


def lesson_values(course: Course, language: str) -> dict[str, Any]:
    """What `lesson.html` is filled with."""
    path = course.lesson[language]
    return _values(path, path.stat().st_mtime_ns, course.outline.title, language)


@lru_cache(maxsize=4)
def _values(path: Path, _modified: int, course_title: Text, language: str) -> dict[str, Any]:
    pages = environment(language, TEMPLATES)
    markdown = _markdown(pages.get_template("playground.html").render)
    tokens = markdown.parse(read_prose(path))
    title, contents = course_title.render(language), []
    for opening, inline in pairwise(tokens):
        if opening.type != "heading_open":
            continue
        if opening.tag == "h1":
            title = inline.content
        elif section := SECTION.fullmatch(f"{opening.markup} {inline.content}"):
            opening.attrSet("id", section["id"])
            inline.children = markdown.parseInline(section["title"])[0].children
            contents.append((section["id"], Markup(markdown.renderInline(section["title"]))))
    # The contents stand between the introduction and the first section.
    first = next((at for at, token in enumerate(tokens) if token.attrGet("id")), len(tokens))
    introduction, sections = (
        Markup(markdown.renderer.render(part, markdown.options, {}))
        for part in (tokens[:first], tokens[first:])
    )
    return {
        "title": title,
        "introduction": introduction,
        "contents": contents,
        "sections": sections,
        "script": Markup(_SCRIPT),
    }


def prose_parser(*, html: bool) -> MarkdownIt:
    """Markdown with tables and formulas."""
    markdown = MarkdownIt("commonmark", {"html": html}).enable("table")
    markdown.inline.ruler.before("escape", "formula", _formula)
    markdown.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    markdown.add_render_rule("table_close", lambda *_: "</table></div>\n")
    return markdown


def _formula(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            mathml = safe_html(render_formula(found[0]), Markup.escape)
            state.push("html_inline", "", 0).content = str(mathml)
        state.pos = found.end()
    return found is not None


def _markdown(playground: Callable[[], str]) -> MarkdownIt:
    markdown = prose_parser(html=False)

    def question(_self: object, tokens: Sequence[Token], at: int, *_rest: object) -> str:
        if tokens[at].nesting < 0:
            return "</details>\n"
        asked = markdown.renderInline(tokens[at].info.strip().removeprefix("question").strip())
        return f'<details class="question"><summary>{asked}</summary>\n'

    def widget(_self: object, tokens: Sequence[Token], at: int, *_rest: object) -> str:
        return playground() if tokens[at].nesting > 0 else ""

    container_plugin(markdown, "question", render=question)
    container_plugin(markdown, "playground", render=widget)
    return markdown
