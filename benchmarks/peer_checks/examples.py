"""The least that any check in a process of its own must do: import the student's code."""

from importlib import import_module
from pathlib import Path


def test_imports():
    for path in sorted(Path().rglob("*.py")):
        if path.stem not in ("train", "test_solution"):  # cnn's script is run by the student alone
            import_module(".".join(path.with_suffix("").parts))
