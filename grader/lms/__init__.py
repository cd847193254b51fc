"""Learning platforms. All that is known about one of them stands in its own module.

To add one, subclass `Platform` and put it in `PLATFORMS`. Nothing here changes a gradebook.
"""

from __future__ import annotations

from grader.intake.tables import Table
from grader.lms.blackboard import Blackboard
from grader.lms.canvas import Canvas
from grader.lms.chaoxing import Chaoxing
from grader.lms.folders import Folders
from grader.lms.github import GitHub
from grader.lms.listing import Delivery, DownloadListing
from grader.lms.moodle import Moodle
from grader.lms.platform import GradeSheet, Platform, StudentRow

__all__ = [
    "BY_ALIAS",
    "FOLDERS",
    "PLATFORMS",
    "Delivery",
    "DownloadListing",
    "GradeSheet",
    "Platform",
    "StudentRow",
    "detect",
    "is_roster_header",
    "read_people",
]

FOLDERS = Folders()
PLATFORMS: dict[str, Platform] = {
    platform.name: platform
    for platform in (Moodle(), Blackboard(), Canvas(), GitHub(), Chaoxing(), FOLDERS)
}
"""By the name of its layout. The most distinctive names are tried first."""

BY_ALIAS = {platform.alias_name: platform for platform in PLATFORMS.values()}


def detect(listing: DownloadListing) -> Platform:
    return next(platform for platform in PLATFORMS.values() if platform.recognises(listing))


def is_roster_header(cells: list[str], assignment_id: str = "") -> bool:
    return any(platform.is_header(cells, assignment_id) for platform in PLATFORMS.values())


def read_people(table: Table, assignment_id: str) -> tuple[Platform, list[StudentRow]] | None:
    """The students in a platform's roster or grade sheet. None for any other table."""
    # One that knows the header comes before Moodle's guess at a worksheet in another language.
    for platform in sorted(PLATFORMS.values(), key=lambda one: not one.is_header(table.header, "")):
        if platform.is_roster(table, assignment_id):
            return platform, platform.people(table, assignment_id)
    return None
