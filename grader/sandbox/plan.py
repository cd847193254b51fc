"""Which statements of a program to run. Made in the sandbox, and followed from outside."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

WHOLE = -1  # the version of a program that has every statement, in the order of the file

# Slow modules that usually only experiments need, and the packages that bring each in.
ON_DEMAND = {
    "matplotlib.pyplot": {"matplotlib", "pylab", "seaborn"},
    "pandas": {"pandas", "seaborn"},
    "sklearn": {"sklearn"},
}


class LoadStep(Struct, array_like=True):
    statements: list[int]
    cell: int | None
    line: int
    names: list[str]
    kind: Literal["definition", "needed", "experiment"]


class Plan(Struct):
    """One version of a program: what its graded names need, up to a point where they are whole."""

    steps: list[LoadStep] = []
    versions: int = 1  # how many such points are worth grading
    is_whole: bool = True
    whole_may_differ: bool = False
    may_be_unfinished: bool = False  # later code goes on building what this version gives
    later_changes: list[LoadStep] = []  # left out, though graded code reads their names
    too_early: LoadStep | None = None  # moved down, below what defines its names
    to_preload: list[str] = []  # slow imports that the steps may make, and the process lacks
