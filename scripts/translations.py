"""List the engine's texts that lack a Chinese translation, and translations that nothing uses.

Name assignments, or `course` for what they share, to list theirs instead.
"""

import ast
import sys
from pathlib import Path

import click
import jinja2
import polib

import grader
from grader.authoring import translations
from grader.cli import grade
from grader.cli._help import help_texts
from grader.course import load_course
from grader.text import ENGINE_CATALOGUE, ENGINE_LOCALE, Catalogue


def engine_texts() -> list[str]:
    package = Path(grader.__file__).parent
    code = [path for path in package.rglob("*.py") if "scaffold" not in path.parts[:-1]]
    texts = list(translations.texts_in_python(code))
    for template in package.rglob("*.html"):
        tree = jinja2.Environment().parse(template.read_text("utf-8"))
        for call in tree.find_all(jinja2.nodes.Call):
            if isinstance(call.node, jinja2.nodes.Name) and call.node.name == "_":
                texts.append(call.args[0].as_const())
    context = click.Context(grade)
    commands = (grade.get_command(context, name) for name in grade.list_commands(context))
    return texts + [text for each in (grade, *commands) if each for text in help_texts(each)]


def click_texts() -> set[str]:
    """click's own words. Only those that a user can meet are translated, so none is missing."""
    trees = (ast.parse(path.read_bytes()) for path in Path(click.__file__).parent.glob("*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {node.value for node in nodes if isinstance(node.value, str)}


def problems(texts: list[str], catalogue: Catalogue, own_folder: Path) -> list[str]:
    missing = translations.untranslated(texts, catalogue.messages("zh"))
    entries = [(path, entry) for path in own_folder.glob("zh/*.po") for entry in polib.pofile(path)]
    used = {*texts, *(click_texts() if own_folder == ENGINE_LOCALE else ())}
    return [
        *(str(polib.POEntry(msgid=text).__unicode__(wrapwidth=0)) for text in missing),
        *(f"# unused in {path.name}: {e.msgid}" for path, e in entries if e.msgid not in used),
    ]


def main(names: list[str]) -> int:
    course, found = load_course(), []
    for name in names:
        if name == "course":
            texts = translations.texts_of_course(course)
            found += problems(texts, course.catalogue, course.folder / "locale")
        else:
            assignment = course.assignment(name)
            texts = translations.texts_of_assignment(assignment)
            found += problems(texts, assignment.catalogue, assignment.folder / "locale")
    if not names:
        found = problems(engine_texts(), ENGINE_CATALOGUE, ENGINE_LOCALE)
    print(*found, sep="\n", end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
