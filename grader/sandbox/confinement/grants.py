"""Which files student code may read: the Python installation and the system's libraries."""

from __future__ import annotations

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

import grader

SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
SYSTEM_DATA = (
    "/dev/random",
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/usr/local/share/fonts",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
)


def existing(paths: Iterable[str | Path]) -> list[Path]:
    """The real places that `paths` name, once each."""
    return sorted({Path(os.path.realpath(path)) for path in paths if os.access(path, os.F_OK)})


def package_folders() -> list[Path]:
    """Not all of `sys.path`, where an editable install puts a whole checkout."""
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    installed = (folder for folder in sys.path if folder.endswith("-packages"))
    beside_libraries = (file.parent.parent for file in library_files())
    return existing([*site.getsitepackages(), *user, *installed, *beside_libraries])


def library_files() -> list[Path]:
    """A file from each library that student code counts on. PYTHONPATH may put it anywhere."""
    specs = map(PathFinder.find_spec, ("numpy", "torch"))
    return [Path(spec.origin) for spec in specs if spec and spec.origin and spec.parent]


def _library_folders() -> list[Path]:
    prefixes = (sys.prefix, sys.base_prefix)
    return existing(
        [*SYSTEM_LIBRARIES, *(Path(top, name) for top in prefixes for name in ("lib", "lib64"))]
    )


def readable_roots() -> list[Path]:
    """Whole trees, none inside another. Secrets may still lie within them."""
    standard = sysconfig.get_path("stdlib")
    roots = existing([*_library_folders(), *package_folders(), standard, *SYSTEM_DATA])
    return [root for root in roots if not any(parent in roots for parent in root.parents)]


def grader_packages() -> list[Path]:
    """This package, and its copies for other Pythons: an installed one holds hidden checks."""
    others = (
        folder for library in _library_folders() for folder in library.glob("python*/*-packages")
    )
    copies = (folder / grader.__name__ for folder in (*package_folders(), *others))
    return existing([*grader.__path__, *copies])


def secrets(private: Sequence[Path]) -> list[Path]:
    return [*(path.resolve() for path in private), *grader_packages()]


def without(roots: Iterable[Path], hidden: Sequence[Path]) -> Iterator[Path]:
    """The largest trees that cover `roots` except `hidden`, for rules that can only grant.

    A root inside a hidden folder stays: a virtual environment often lies in the checkout.
    """
    above_hidden = {parent for path in hidden for parent in path.parents}
    pending = list(roots)
    while pending:
        path = pending.pop()
        if path in hidden:
            continue
        if path not in above_hidden:
            yield path
        elif os.access(path, os.R_OK):
            # A link may lead to a secret. If it leads to something readable, it needs no rule.
            pending.extend(entry for entry in path.iterdir() if not entry.is_symlink())
