"""Lets a student's own package work as it did where they had installed it."""

from __future__ import annotations

import re
import sys
import tomllib
import traceback
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module, metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any


def install(root: Path) -> None:
    aliases = _Aliases()
    sys.meta_path.insert(sys.meta_path.index(PathFinder), aliases)
    sys.meta_path.append(_OwnPackages(root, aliases))


class _Aliases:
    """A second name for a module gives the very same module, so that its classes exist once."""

    def __init__(self) -> None:
        self.real_names: dict[str, str] = {}

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        first, dot, rest = name.partition(".")
        if first not in self.real_names:
            return None
        real = f"{self.real_names[first]}{dot}{rest}".lstrip(".")
        parent = getattr(sys.modules.get(real.rpartition(".")[0]), "__path__", None)
        if rest and real not in sys.modules and not PathFinder.find_spec(real, parent):
            return None
        return ModuleSpec(name, self, loader_state=real, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        if spec.loader_state:  # before the alias is registered, as the module may import it
            import_module(spec.loader_state)

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and (real := module.__spec__.loader_state):
            sys.modules[module.__name__] = sys.modules[real]


class _OwnPackages:
    """The last finder to be asked, so it never hides an installed package."""

    def __init__(self, root: Path, aliases: _Aliases) -> None:
        self._root = root
        self._aliases = aliases

    def find_spec(self, name: str, path: Any, _target: Any = None) -> ModuleSpec | None:
        importer = _caller()
        is_own = importer.is_relative_to(self._root)
        if path is not None or not (is_own or importer.name.startswith("<")):
            return None
        # It may be under src/, or beside the module that imports it.
        for folder in (self._root / "src", *([importer.parent] if is_own else [])):
            if PathFinder.find_spec(name, [str(folder)]):
                parts = folder.relative_to(self._root).parts
                self._aliases.real_names[name] = ".".join([*parts, name])
                break
        else:
            if name == "src":  # which was taken off as a wrapping folder
                self._aliases.real_names[name] = ""
        return self._aliases.find_spec(name)

    def find_distributions(self, context: Any) -> Iterator[metadata.Distribution]:
        """A package often looks up its own version, though here it is not installed."""
        if context.name and _normal(context.name) in map(_normal, self._own_names()):
            yield _Uninstalled(context.name, self._root)

    def _own_names(self) -> Iterator[str]:
        for prefix in ("", "src/"):
            for path in self._root.glob(f"{prefix}*"):
                yield from (path.stem, f"{prefix}{path.stem}")
        with suppress(OSError, ValueError, KeyError):
            yield tomllib.loads((self._root / "pyproject.toml").read_text("utf-8"))["project"][
                "name"
            ]
        # The name on the index need not be that of any folder, so go by what the answer is for.
        frame = next((f for f in reversed(traceback.extract_stack()) if self._is_own(f)), None)
        if frame and re.match(r"__version__\b", frame.line or ""):
            yield from re.findall(r"""["']([\w.-]+)["']""", frame.line or "")

    def _is_own(self, frame: traceback.FrameSummary) -> bool:
        return Path(frame.filename).is_relative_to(self._root)


class _Uninstalled(metadata.Distribution):
    def __init__(self, name: str, root: Path) -> None:
        self._name, self._root = name, root

    def read_text(self, filename: str) -> str | None:
        return f"Name: {self._name}\nVersion: 0.0.0\n" if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Path:
        return self._root / path  # type: ignore[no-any-return]


def _normal(name: str) -> str:
    return re.sub(r"[-_./]+", "_", name).lower()


def _caller() -> Path:
    """The file whose import this is. For what a body imports ahead of its run, `<check>`."""
    for frame, _line in traceback.walk_stack(sys._getframe(2)):
        module = frame.f_globals.get("__name__", "")
        if module == "grader.sandbox.inside.bodies":
            break
        if not module.startswith(("importlib", "_frozen_importlib", "grader.")):
            return Path(frame.f_code.co_filename)
    return Path("<check>")
