"""The names that an assignment's checks read from a submission, found without running them."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

BODY_DECORATORS = frozenset(["inside", "like_reference"])

_SUBMISSION = ("student", "solution")
_NOTEBOOK_COMMAND = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)


def check_modules(check_files: Iterable[Path], root: Path) -> list[ast.Module]:
    """These files, and those of the course's that they import."""
    paths, modules = list(check_files), []
    for path in paths:  # grows as imports are followed
        modules.append(_parse(path.read_bytes()))
        for node in _statements(modules[-1]):
            if isinstance(node, ast.Import | ast.ImportFrom):
                paths += [file for file in _imported(node, path, root) if file not in paths]
    return modules


def names_read(modules: Iterable[ast.Module]) -> set[str]:
    """`student.X`, `solution.X` and `from solution import X`."""
    names: set[str] = set()
    for node in (node for module in modules for node in ast.walk(module)):
        match node:
            case ast.Attribute(ast.Name(owner), name) if owner in _SUBMISSION:
                names.add(name)
            case ast.Call(ast.Name("getattr"), [ast.Name(owner), ast.Constant(str(name)), *_]) if (
                owner in _SUBMISSION
            ):
                names.add(name)
            case ast.ImportFrom("solution", aliases):
                names.update(alias.name for alias in aliases if alias.name != "*")
    return {name for name in names if not name.startswith("__")}


def decorator_names(function: ast.FunctionDef) -> list[str]:
    """`check`, for `@check`, `@checks.check` and `@check(...)` alike."""
    marks = (mark.func if isinstance(mark, ast.Call) else mark for mark in function.decorator_list)
    return [ast.unparse(mark).rpartition(".")[2] for mark in marks]


def body_decorators_in(modules: Iterable[ast.Module]) -> frozenset[str]:
    nodes = (node for module in modules for node in _statements(module))
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    return BODY_DECORATORS.intersection(n for f in functions for n in decorator_names(f))


def names_in_starter(starter: Mapping[str, bytes]) -> set[str]:
    """What the starter's script or notebook defines, outside any block.

    A variable that it computes, as in `losses = train(model)`, belongs to an experiment.
    """
    sources: list[str | bytes] = [starter.get("solution.py", b"")]
    for name, data in starter.items():
        if name.endswith(".ipynb"):
            sources += _code_cells(data)
    names = set()
    for statement in (statement for source in sources for statement in _parse(source).body):
        match statement:
            case ast.FunctionDef() | ast.ClassDef():
                names.add(statement.name)
            case ast.Assign() | ast.AnnAssign() if not _calls_something(statement):
                names.update(
                    node.id
                    for node in ast.walk(statement)
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                )
    return {name for name in names if not name.startswith("_")}


def _calls_something(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Call) for node in ast.walk(statement))


def _statements(block: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Far quicker than a walk through every expression."""
    for field in ("body", "handlers", "orelse", "finalbody", "cases"):
        for node in getattr(block, field, ()):
            yield node
            yield from _statements(node)


def _imported(node: ast.Import | ast.ImportFrom, importer: Path, root: Path) -> Iterator[Path]:
    """The course's own files that an import statement could mean."""
    modules, folders = [alias.name for alias in node.names], [root, importer.parent]
    if isinstance(node, ast.ImportFrom):
        package = node.module or ""
        modules = [package, *(f"{package}.{name}" for name in modules)]
        folders = list(importer.parents[node.level - 1 : node.level]) or folders
    for folder in folders:
        tops = {module.partition(".")[0] for module in modules}
        if not any((folder / top).is_dir() or (folder / f"{top}.py").is_file() for top in tops):
            continue  # most imports are of libraries
        for module in modules:
            base = folder.joinpath(*module.split("."))
            yield from filter(Path.is_file, (Path(f"{base}.py"), base / "__init__.py"))


def _code_cells(notebook: bytes) -> list[str]:
    try:
        cells = [cell for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
        return [_NOTEBOOK_COMMAND.sub(r"\1pass", "".join(cell["source"])) for cell in cells]
    except (ValueError, LookupError, TypeError):
        return []


@lru_cache(maxsize=128)  # assignments share modules, and a server reads them all at its start
def _parse(source: str | bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):  # Reported, with its line, when the file is run.
        return ast.Module([], [])
