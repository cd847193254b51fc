"""A rubric: an assignment's items, points, limits and known mistakes."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from grader.course.documents import read_document, refuse
from grader.course.requirements import is_requirement
from grader.course.training_mistakes import TRAINING_MISTAKES
from grader.limits import Limits
from grader.result import Criterion, Mistake, total
from grader.text import Catalogue, Text, _

ID_PATTERN = r"^[a-z0-9][a-z0-9_-]*\Z"

Id = Annotated[str, Meta(pattern=ID_PATTERN)]
ModuleName = Annotated[str, Meta(pattern=r"^\w+(\.\w+)*\Z")]

_MB = 1024 * 1024


@dataclass(frozen=True)
class FileRules:
    """What reading a student's files needs to know of the assignment."""

    files: tuple[str, ...] = ()
    file_mb: int = Limits().file_mb
    given: dict[str, str] = field(default_factory=dict)  # each name, with a module's `code_print`
    given_bytes: int = 0

    @property
    def file_bytes(self) -> int:
        return self.file_mb * _MB

    @property
    def total_bytes(self) -> int:
        return max(2 * self.file_bytes, 40 * _MB)

    @property
    def notebook_bytes(self) -> int:
        """All of the notebooks as they were saved, before their outputs are cut down."""
        return max(500 * _MB, self.file_bytes)

    @property
    def upload_bytes(self) -> int:
        return self.total_bytes + self.notebook_bytes + self.given_bytes


FORBIDDEN_CALL = "forbidden-call"
BUILT_IN_MISTAKES = TRAINING_MISTAKES | {
    FORBIDDEN_CALL: Mistake(
        _("The code uses something that the assignment forbids"),
        _(
            "An item whose checks reach such a call earns no points. The handout lists "
            "what to avoid."
        ),
    )
}


class ReviewRubric(Struct, frozen=True, forbid_unknown_fields=True):
    criteria: Annotated[list[Criterion], Meta(min_length=1)]
    file: str = "writeup.md"


class Item(Struct, frozen=True, forbid_unknown_fields=True):
    """Public checks share `public_points` equally; hidden checks share the rest of `points`."""

    id: Id
    title: Text
    points: Annotated[float, Meta(ge=0, le=10_000)]  # 0: a person reads it, and no grade waits
    public_points: Annotated[float, Meta(ge=0)] = 0
    knowledge: list[Id] = []
    hint: Text | None = None
    review: ReviewRubric | None = None
    lesson: Id | None = None  # the section that teaches it, if not those of its knowledge points

    @property
    def hidden_points(self) -> float:
        return 0 if self.review else self.points - self.public_points


class KnownMistake(Struct, frozen=True, forbid_unknown_fields=True):
    title: Text
    hint: Text
    items: Annotated[list[Id], Meta(min_length=1)]  # the items that it may cost
    lesson: Id | None = None  # the section that explains it


class Rubric(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    title: Text
    tier: Text | None = None
    optional: bool = False
    points: float
    files: list[str] = []  # paths or globs; with none, solution.py or a notebook
    requires: list[str] = []
    forbid: list[ModuleName] = []
    imports: list[ModuleName] = []
    limits: Limits = Limits()
    items: Annotated[list[Item], Meta(min_length=1)]
    mistakes: dict[Id, KnownMistake] = {}

    @property
    def known_mistakes(self) -> dict[str, KnownMistake]:
        """Its own, and the engine's that it does not reword. Those may cost any item."""
        items = [item.id for item in self.items]
        built_in = {id: KnownMistake(m.title, m.hint, items) for id, m in BUILT_IN_MISTAKES.items()}
        return built_in | self.mistakes

    def item(self, item_id: str) -> Item:
        return {item.id: item for item in self.items}[item_id]


def load_rubric(path: Path, catalogue: Catalogue, knowledge: Collection[str]) -> Rubric:
    rubric = read_document(path, Rubric, catalogue)
    for index, pattern in enumerate(rubric.files):
        if "\\" in pattern or any(part[:1] in ("", ".") for part in pattern.split("/")):
            reason = _(
                "Write a path inside the submission, such as `lm/model.py` or `lm/*.py`. "
                "No name in it may be empty or start with a dot."
            )
            refuse(path, f"files[{index}]", reason)
    for index, requirement in enumerate(rubric.requires):
        if not is_requirement(requirement):
            reason = _("Write a package as pip takes it, such as `einops` or `einops>=0.8`.")
            refuse(path, f"requires[{index}]", reason)
    ids = [item.id for item in rubric.items]
    for index, item in enumerate(rubric.items):
        key = f"items[{index}]"
        if item.id in ids[:index]:
            refuse(path, f"{key}.id", _("`{id}` is used twice.", id=item.id))
        if unknown := [point for point in item.knowledge if point not in knowledge]:
            reason = _("`{id}` is not a knowledge point in course.yaml.", id=unknown[0])
            refuse(path, f"{key}.knowledge", reason)
        if item.public_points > (0 if item.review else item.points):
            reason = _("This is more than the item's automatic points.")
            refuse(path, f"{key}.public_points", reason)
        if item.review:
            _require_criteria(path, f"{key}.review.criteria", item.review.criteria, item.points)
        elif not item.points:
            refuse(path, f"{key}.points", _("Points must be above 0."))
    if not rubric.points > 0:
        refuse(path, "points", _("Points must be above 0."))
    _require_sum(path, "points", [item.points for item in rubric.items], rubric.points)
    for name, mistake in rubric.mistakes.items():
        if unknown := [item_id for item_id in mistake.items if item_id not in ids]:
            refuse(path, f"mistakes.{name}.items", _("There is no item `{id}`.", id=unknown[0]))
    return rubric


def _require_criteria(path: Path, key: str, criteria: list[Criterion], points: float) -> None:
    ids = [criterion.id for criterion in criteria]
    for index, criterion in enumerate(criteria):
        if criterion.id in ids[:index]:
            refuse(path, f"{key}[{index}].id", _("`{id}` is used twice.", id=criterion.id))
        if not (criterion.points > 0 or criterion.points == points == 0):
            refuse(path, f"{key}[{index}].points", _("Points must be above 0."))
    _require_sum(path, key, [criterion.points for criterion in criteria], points)


def _require_sum(path: Path, key: str, parts: list[float], whole: float) -> None:
    if not math.isclose(sum(parts), whole):
        reason = _(
            "The points add up to {found}, not {expected}.",
            found=total(parts),
            expected=f"{whole:g}",
        )
        refuse(path, key, reason)
