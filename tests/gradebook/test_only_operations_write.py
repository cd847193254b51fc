"""The command line and the server change a class only through `grader.operations`."""

import ast
from pathlib import Path

import grader

ROOT = Path(grader.__file__).parent
ALLOWED = {"access.begin_session", "access.end_session"}  # signing in changes no class


def trees(package):
    return [(path, ast.parse(path.read_bytes())) for path in (ROOT / package).rglob("*.py")]


def method_calls(tree):
    """`book.rules.allow(...)` gives its line, "rules" and "allow"."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            owner = node.func.value
            owner = owner.func if isinstance(owner, ast.Call) else owner
            name = getattr(owner, "attr", None) or getattr(owner, "id", "")
            yield node.lineno, name, node.func.attr


def writers():
    """The gradebook's methods that write, as `rules.allow`, found from its own source."""
    methods = {
        f"{kind.name.lower()}.{method.name}": {
            f"{kind.name if owner == 'self' else owner.lstrip('_')}.{name}".lower()
            for _line, owner, name in method_calls(method)
        }
        for _path, tree in trees("gradebook")
        for kind in tree.body
        if isinstance(kind, ast.ClassDef)
        for method in kind.body
        if isinstance(method, ast.FunctionDef)
    }
    found = {"db.transaction", "book.transaction", "audit.add"}
    while more := {name for name, calls in methods.items() if calls & found} - found:
        found |= more
    return found | {"db.execute"}


def test_commands_and_routes_call_no_method_that_writes():
    forbidden = writers() - ALLOWED
    assert {"rules.allow", "marks.save_review", "roster.join", "attempts.add"} <= forbidden
    faults = []
    for path, tree in trees("cli") + trees("server"):
        operations = {
            alias.asname or alias.name
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom) and node.module == "grader.operations"
            for alias in node.names
        }
        lines = path.read_text("utf-8").splitlines()
        faults += [
            f"{path.relative_to(ROOT)}:{line}: {owner}.{name}"
            for line, owner, name in method_calls(tree)
            if f"{owner}.{name}".lower() in forbidden
            and (owner not in operations or f".{owner}.{name}" in lines[line - 1])
        ]
    assert faults == []
