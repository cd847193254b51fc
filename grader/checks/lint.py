"""Slips in a check's text that Python would run without complaint, and so give a false verdict."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from grader.course import Rubric
from grader.text import Text, _

Slip = tuple[int, Text]
Function = ast.FunctionDef | ast.AsyncFunctionDef

_NEED_WITH = ("expect_error", "depends_on", "part")
_NEED_RAISE = ("CheckFailure", "NotStartedError", "SubmissionError", "AssertionError")
_CATCH_ALL = ("Exception", "BaseException", "AssertionError")


def slips(
    tree: ast.Module, rubric: Rubric, is_check_file: bool, collected: Collection[int] | None
) -> Iterator[Slip]:
    """`collected` has the first line of each function here that pytest would run, if known."""
    for function in _checks(tree, is_check_file):
        if reason := _why_unfit(function, collected):
            yield function.lineno, reason
        if "like_reference" in map(_name, function.decorator_list):
            continue  # what it returns is compared
        for node in _own_nodes(function):
            if isinstance(node, ast.Return) and node.value and _is_verdict(node.value):
                yield node.lineno, returns_a_value()
        yield from _swapped(function)
        if _is_package(rubric) and "student" in (argument.arg for argument in function.args.args):
            reason = _(
                "`student` is one script or notebook, but the rubric's `files` are a package. "
                "Import from it in the body of an `@inside` or `@like_reference` function."
            )
            yield function.lineno, reason
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt | ast.Call) and (reason := _why_idle(node)):
            yield node.lineno, reason


def unknown_names(tree: ast.Module, rubric: Rubric) -> Iterator[Slip]:
    """Mistakes and items that the rubric lacks, though perhaps only rare work would reach them."""
    for node in ast.walk(tree):
        mistakes: list[ast.expr | None] = []
        match node:
            case ast.keyword("mistake", value):
                mistakes = [value]
            case ast.keyword("mistakes", ast.Dict(keys)):
                mistakes = keys
            case ast.Call(ast.Name("depends_on"), [ast.Constant(str(id))]):
                if id not in (item.id for item in rubric.items):
                    yield node.lineno, _("There is no item `{id}`.", id=id)
        for name in mistakes:
            if isinstance(name, ast.Constant) and name.value not in (None, *rubric.known_mistakes):
                yield name.lineno, _("The rubric has no mistake `{id}`.", id=name.value)


def returns_a_value() -> Text:
    return _("What a check returns is no verdict. Use `assert`, `expect` or `fail`.")


def _is_package(rubric: Rubric) -> bool:
    code = [pattern for pattern in rubric.files if pattern.endswith((".py", ".ipynb", "*"))]
    return bool(code) and all("/" in pattern.removeprefix("**/") for pattern in code)


def _name(node: ast.AST | None) -> str:
    """`fixture`, for `fixture`, `pytest.fixture` and `pytest.fixture(...)` alike."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def _checks(parent: ast.AST, by_name: bool) -> Iterator[Function]:
    """What its author meant as a check: it is marked as one, or named and placed like one."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Function):
            marks = [_name(mark) for mark in node.decorator_list]
            is_named = by_name and node.name.startswith("test") and "fixture" not in marks
            if is_named or "check" in marks or "like_reference" in marks:
                yield node
            yield from _checks(node, by_name=False)
        elif isinstance(node, ast.ClassDef):
            is_marked = "check" in map(_name, node.decorator_list)
            yield from _checks(node, is_marked or (by_name and node.name.startswith("Test")))
        elif isinstance(node, ast.stmt):
            yield from _checks(node, by_name)


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, Function | ast.Lambda):
            yield node
            yield from _own_nodes(node)


def _why_unfit(function: Function, collected: Collection[int] | None) -> Text | None:
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in _own_nodes(function))
    if yields or isinstance(function, ast.AsyncFunctionDef):
        return _("A check must be a plain function, without `async` or `yield`.")
    if "inside" in map(_name, function.decorator_list):
        return _(
            "An `@inside` function is no check, as student code could decide its verdict. Call "
            "it from a check and judge what it returns, or use `@like_reference`."
        )
    first = min([function.lineno, *(mark.lineno for mark in function.decorator_list)])
    if collected is not None and first not in collected:
        return _(
            "`{name}` would never run. A check needs a name of its own that begins with `test_`, "
            "in a file `test_*.py` in the assignment's folder. A class of checks is named "
            "`Test*`, and has no `__init__`.",
            name=function.name,
        )
    return None


def _is_verdict(value: ast.expr) -> bool:
    """`return fail(...)` is fine, and what any other call returns is seen when it runs."""
    return _name(value) == "matches" or not (
        isinstance(value, ast.Call) or ast.unparse(value) == "None"
    )


def _why_idle(node: ast.AST) -> Text | None:
    """A line that looks as if it judged something, and does not."""
    match node:
        case ast.Expr(ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("matches"))):
            return _("This decides nothing without `{word}` before it.", word="assert")
        case ast.Expr(ast.Call(ast.Name(name))) if name in (*_NEED_WITH, *_NEED_RAISE):
            word = "with" if name in _NEED_WITH else "raise"
            return _("This decides nothing without `{word}` before it.", word=word)
        case ast.Assert(ast.Tuple() | ast.GeneratorExp() | ast.ListComp()):
            return _("This `assert` tests a container, and not the conditions in it.")
        case ast.Assert(test) if isinstance(test, ast.Call) and _name(test) == "expect":
            return _("`expect` fails by itself and returns nothing, so drop the `assert`.")
        case ast.Call(ast.Attribute(ast.Name("pytest"), "raises"), [kind, *_rest]):
            if _name(kind) not in ("StudentError", "SubmissionError") and _name(kind):
                return _("`pytest.raises` cannot see what student code raises. Use `expect_error`.")
        case ast.Try(body, handlers) if _judges(body):
            if any(_catches_all(handler.type) and _ignores(handler.body) for handler in handlers):
                return _("This catches the check's own failure, so wrong work would pass.")
        case ast.With([ast.withitem(ast.Call(ast.Name("suppress"), kinds))], body):
            if any(map(_catches_all, kinds)) and _judges(body):
                return _("This catches the check's own failure, so wrong work would pass.")
    return None


def _judges(body: list[ast.stmt]) -> bool:
    return any(
        isinstance(node, ast.Assert) or _name(node) in ("expect", "fail", "expect_error")
        for statement in body
        for node in ast.walk(statement)
    )


def _catches_all(kind: ast.expr | None) -> bool:
    return kind is None or any(_name(node) in _CATCH_ALL for node in ast.walk(kind))


def _ignores(body: list[ast.stmt]) -> bool:
    return all(
        isinstance(statement, ast.Pass | ast.Continue | ast.Break)
        or ast.unparse(statement) in ("...", "return")
        or (isinstance(statement, ast.Expr) and _name(statement.value) in ("print", "note"))
        for statement in body
    )


def _swapped(function: Function) -> Iterator[Slip]:
    """`expect(right, student.f())` would let the student's value set the rules of comparison."""
    nodes = list(ast.walk(function))
    unsure = {argument.arg for argument in function.args.args} - {"draw"}
    returned = set()
    for node in sorted((n for n in nodes if isinstance(n, ast.stmt)), key=lambda n: n.lineno):
        match node:
            case ast.Expr(ast.Call(ast.Name("expect"), [found, expected, *_rest])):
                is_students = _is_students(expected) or ast.unparse(expected) in returned
                if is_students and not _names(found) & unsure:
                    reason = _("`expect` takes the student's value first, and then the right one.")
                    yield node.lineno, reason
            case ast.Assign([ast.Name(name)], value) if _is_students(value):
                returned.add(name)
                unsure.add(name)
            case ast.For(target, values) if _names(values) & unsure:
                unsure |= _names(target)
            case _ if not hasattr(node, "body") and _names(node) & unsure:
                unsure |= _names(node)
            case ast.FunctionDef() | ast.With() if node is not function:
                unsure |= _names(node) if _names(node) & unsure else set()
                unsure.add(getattr(node, "name", ""))


def _is_students(node: ast.expr) -> bool:
    called = node.func if isinstance(node, ast.Call) else node
    return isinstance(called, ast.Attribute) and ast.unparse(called.value) == "student"


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
