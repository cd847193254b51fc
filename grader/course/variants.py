"""An assignment's variants: the numbers in one learner's handout and starter.

`assignments/ID/variant.py` holds `DEFAULTS` and `numbers(rng)`. A variant's name, such as
`hw01-3f9a1c-7b2e`, is the assignment, the generator's seed and a digest of the numbers. The digest
shows a mistyped name, or an edit of `numbers`, before work is judged on the wrong numbers.
"""

from __future__ import annotations

import hashlib
import json
import random
import re
import secrets
import traceback
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.course.placeholders import fill_file, map_cells
from grader.errors import CourseError, Location, UserError
from grader.text import Text, _

Numbers = dict[str, Any]
"""Plain data by name: numbers, text, booleans, and lists and dicts of them."""

_MAX_DRAWS = 10_000
_MAX_FRESH = 200


class UnknownVariantError(UserError):
    """Work names a variant that the assignment does not give."""


@dataclass(frozen=True)
class Variant:
    name: str  # empty for the default numbers
    numbers: Numbers


def numbers_id(name: str) -> str:
    """The same for two variants of an assignment that have the same numbers."""
    return name.rpartition("-")[2]


def name_in(text: str, assignment_id: str) -> str:
    """The variant that a file's text says it is for, if any. A damaged name is found too."""
    name = re.escape(assignment_id) + "-[0-9a-f]{3}[0-9a-z-]{0,20}"
    found = re.search(rf"variant\W{{0,2}}[:：]\W{{0,4}}({name})", text, re.IGNORECASE)
    return found[1].lower() if found else ""


def is_own(name: str, owner: str) -> bool:
    """Whether this is the variant of the student or team with this id."""
    assignment_id, _separator, seed = name.rpartition("-")[0].rpartition("-")
    return seed == _seed_of(assignment_id, owner)


class Variants:
    def __init__(self, assignment_id: str, root: Path) -> None:
        self._id, self._root = assignment_id, root
        self.path = root / "assignments" / assignment_id / "variant.py"
        self.exist = self.path.is_file()

    @cached_property
    def default(self) -> Variant:
        with self._running(self.path):
            return Variant("", _plain(self._module["DEFAULTS"]) if self.exist else {})

    def from_seed(self, seed: str) -> Variant:
        """Never the default numbers, whose answers anybody may have."""
        defaults, rng = self.default.numbers, random.Random(f"{self._id}-{seed}")
        with self._running(self.path):
            for _draw in range(_MAX_DRAWS):
                drawn = self._module["numbers"](rng)
                if drawn is not None and (numbers := _plain(drawn)) != defaults:
                    if numbers.keys() != defaults.keys():
                        raise ValueError("`numbers` and `DEFAULTS` must have the same names")
                    digest = _digest(json.dumps(numbers, sort_keys=True), 4)
                    return Variant(f"{self._id}-{seed}-{digest}", numbers)
            raise ValueError(f"`numbers` gave nothing but None or the defaults {_MAX_DRAWS} times")

    def numbered(self, number: int) -> Variant:
        """One of a fixed series, for tests."""
        return self.from_seed(f"{number:06x}")

    def of(self, owner: str) -> Variant:
        """The variant of the student or team with this id."""
        return self.from_seed(_seed_of(self._id, owner))

    def fresh(self, seen: Collection[str] = ()) -> Variant:
        """A random one, whose numbers are not those of any variant named in `seen`."""
        used = set(map(numbers_id, seen))
        for _draw in range(_MAX_FRESH):
            if numbers_id((variant := self.from_seed(secrets.token_hex(3))).name) not in used:
                return variant
        raise UserError(_("You have had all the numbers that {id} can give.", id=self._id))

    def named(self, name: str) -> Variant:
        if not name:
            return self.default
        seed = name.removeprefix(f"{self._id}-").partition("-")[0]
        if self.exist and (variant := self.from_seed(seed)).name == name:
            return variant
        message = _(
            "This work says `variant: {name}`, but {id} has no such numbers. Copy that line again "
            "from the top of your handout. If it is the same there, the assignment's numbers have "
            "been changed: tell your teacher.",
            name=name,
            id=self._id,
        )
        raise UnknownVariantError(message)

    def fill(
        self,
        files: Mapping[str, bytes],
        variant: Variant | None,
        place: str,
        helpers: Mapping[str, Any] | None = None,
    ) -> dict[str, bytes]:
        """The files of the folder `place`, with the variant's numbers and no `vary:` comments."""
        if not self.exist:
            return dict(files)
        scopes = None
        if variant and variant.name:
            shared = {**self._module, **(helpers or {})}
            scopes = shared | self.default.numbers, shared | variant.numbers
        return {name: fill_file(data, f"{place}/{name}", scopes) for name, data in files.items()}

    def load(self, path: Path) -> dict[str, Any]:
        """The names that a module of the course defines. It is run alone, and never cached."""
        names: dict[str, Any] = {"__name__": "builtins", "__file__": str(path)}
        if path.is_file():
            with self._running(path):
                exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), names)
        return names

    @cached_property
    def _module(self) -> dict[str, Any]:
        return self.load(self.path)

    @contextmanager
    def _running(self, path: Path) -> Iterator[None]:
        try:
            yield
        except CourseError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((f.lineno for f in reversed(frames) if f.filename == str(path)), None)
            place = Location(path.relative_to(self._root).as_posix(), line)
            raise CourseError(Text.verbatim(f"{type(error).__name__}: {error}"), place) from None


def marked(files: Mapping[str, bytes], variant: Variant | None, language: str) -> dict[str, bytes]:
    """Each file of code or answers says which variant it is for, so that it can travel alone."""
    if not variant or not variant.name:
        return dict(files)
    line = f"variant: {variant.name}"
    why = _("Keep the next line: it says which numbers you were given.").render(language)

    def mark(name: str, data: bytes) -> bytes:
        if name.endswith(".ipynb"):
            return map_cells(
                data, lambda text: text if line in text else f"# {line}\n{text}", first_code=True
            )
        if not name.endswith((".py", "answers.yaml")) or line.encode() in data:
            return data
        text = data.decode("utf-8-sig")
        # An entry outlasts a program that rewrites the file, but only a plain mapping can take one.
        is_mapping = name.endswith(".yaml") and not re.search(r"^[-{\[]", text, re.MULTILINE)
        return f"# {why}\n{'' if is_mapping else '# '}{line}\n\n{text}".encode()

    return {name: mark(name, data) for name, data in files.items()}


def _seed_of(assignment_id: str, owner: str) -> str:
    spelling = " ".join(unicodedata.normalize("NFKC", owner).casefold().split())
    return _digest(f"{assignment_id}\0{spelling}", 6)


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def _plain(numbers: Mapping[str, Any]) -> Numbers:
    plain: Numbers = json.loads(json.dumps(dict(numbers), allow_nan=False))
    return plain
