"""The names that an assignment's checks read from a submission, found without running them."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

_SUBMISSION = ("student", "solution")
_NOTEBOOK_COMMAND = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)


def names_read(check_files: Iterable[Path], root: Path) -> set[str]:
    """`student.X`, `solution.X` and `from solution import X`, in the files and what they import."""
    names: set[str] = set()
    paths = list(check_files)
    for path in paths:
        for node in ast.walk(_parse(path.read_bytes())):
            match node:
                case ast.Attribute(ast.Name(owner), name) if owner in _SUBMISSION:
                    names.add(name)
                case ast.Call(
                    ast.Name("getattr"), [ast.Name(owner), ast.Constant(str(name)), *_]
                ) if owner in _SUBMISSION:
                    names.add(name)
                case ast.ImportFrom("solution", aliases):
                    names.update(alias.name for alias in aliases if alias.name != "*")
                case ast.Import() | ast.ImportFrom():
                    paths += [file for file in _imported(node, path, root) if file not in paths]
    return {name for name in names if not name.startswith("__")}


def names_in_starter(starter: Mapping[str, bytes]) -> set[str]:
    """What the starter's script or notebook defines, outside any block."""
    sources: list[str | bytes] = [starter.get("solution.py", b"")]
    for name, data in starter.items():
        if name.endswith(".ipynb"):
            sources += _code_cells(data)
    names = set()
    for statement in (statement for source in sources for statement in _parse(source).body):
        match statement:
            case ast.FunctionDef() | ast.ClassDef():
                names.add(statement.name)
            case ast.Assign() | ast.AnnAssign():
                names.update(
                    node.id
                    for node in ast.walk(statement)
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                )
    return {name for name in names if not name.startswith("_")}


def _imported(node: ast.Import | ast.ImportFrom, importer: Path, root: Path) -> Iterator[Path]:
    """The course's own files that an import statement could mean."""
    modules, folders = [alias.name for alias in node.names], [root, importer.parent]
    if isinstance(node, ast.ImportFrom):
        package = node.module or ""
        modules = [package, *(f"{package}.{name}" for name in modules)]
        folders = list(importer.parents[node.level - 1 : node.level]) or folders
    for folder in folders:
        for module in modules:
            base = folder.joinpath(*module.split("."))
            yield from filter(Path.is_file, (Path(f"{base}.py"), base / "__init__.py"))


def _code_cells(notebook: bytes) -> list[str]:
    try:
        cells = [cell for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
        return [_NOTEBOOK_COMMAND.sub(r"\1pass", "".join(cell["source"])) for cell in cells]
    except (ValueError, LookupError, TypeError):
        return []


def _parse(source: str | bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):  # Reported, with its line, when the file is run.
        return ast.Module([], [])
