"""What a student's working, such as `35×9 + 35` or `-6(-9) + 20`, comes to."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction

_LONGEST = 200
_TIMES = re.compile(r"(?<=[0-9)]) ?(?:[×·]|x(?= ?[0-9.(])|(?=\())")  # not the x of `2x + 1`
_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def evaluate(working: str) -> Fraction | None:
    """None unless it is two or more decimals, joined by the four operations and brackets."""
    source = _TIMES.sub("*", working.strip()[: _LONGEST + 1])
    if len(working) > _LONGEST or not re.fullmatch(r"[-+*/(). 0-9]+", source):
        return None
    try:
        tree = ast.parse(source, mode="eval").body
        return _value(tree, source) if isinstance(tree, ast.BinOp) else None
    except (SyntaxError, ValueError, ZeroDivisionError):
        return None


def _value(node: ast.expr, source: str) -> Fraction:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)](_value(node.left, source), _value(node.right, source))
    if isinstance(node, ast.UnaryOp):
        return _value(node.operand, source) * (-1 if isinstance(node.op, ast.USub) else 1)
    if isinstance(node, ast.Constant):
        return Fraction(source[node.col_offset : node.end_col_offset])  # so that 0.1 is exact
    raise ValueError(source)
