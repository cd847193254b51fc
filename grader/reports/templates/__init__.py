"""The Jinja environment, base page and style sheet that every HTML output shares.

In a template, `{{ text }}` shows a `Text` in the page's language with its `backticks` as code, and
`{{ text|words }}` without tags, for attributes and titles. Also there: `_()`, `language`,
`text|markdown`, `number|points`, `figure|figure`, `state_of(item)`, `score_of(item)` and
`badge(state)`.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from grader.reports import wording
from grader.reports.markup import as_html, as_words
from grader.reports.sanitise import printable
from grader.reports.svg import render_figure
from grader.text import Text

FOLDER = Path(__file__).parent

_LANGUAGE_TAGS = {"zh": "zh-Hans"}


@cache
def environment(language: str, *extra_template_folders: Path | str) -> jinja2.Environment:
    """Templates are looked for in the extra folders first."""

    def show(value: object) -> object:
        if isinstance(value, Text):
            return as_html(value, language)
        return printable(value) if type(value) is str else value

    def translate(source: str, /, **values: object) -> Text:
        return Text.verbatim(Text(source, values).render(language))

    def words(value: object) -> object:
        return as_words(value, language) if isinstance(value, Text) else value

    def markdown(text: Text | str) -> Markup:
        from grader.reports.markdown import render_markdown  # slow to import

        return render_markdown(text.render(language) if isinstance(text, Text) else text)

    def badge(state: wording.State) -> Markup:
        return Markup('<span class="badge {}"><span aria-hidden="true">{}</span> {}</span>').format(
            state.tone, state.symbol, show(state.label)
        )

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*extra_template_folders, FOLDER]),
        autoescape=True,
        auto_reload=False,
        finalize=show,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.globals.update(
        _=translate,
        language=language,
        language_tag=_LANGUAGE_TAGS.get(language, language),
        stylesheet=_stylesheet,
        state_of=wording.state_of,
        score_of=wording.score_of,
        badge=badge,
    )
    pages.filters.update(
        markdown=markdown,
        words=words,
        points=wording.points,
        figure=lambda figure: render_figure(figure, language),
    )
    return pages


@cache
def _stylesheet(name: str) -> Markup:
    return Markup((FOLDER / name).read_text(encoding="utf-8"))
