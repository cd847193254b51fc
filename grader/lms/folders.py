"""No platform: a folder, a zip or a code file for each student."""

from __future__ import annotations

import re
from collections import defaultdict

from grader.gradebook import Alias
from grader.intake.names import is_code, is_work
from grader.lms.listing import Delivery, DownloadListing
from grader.lms.platform import Platform
from grader.text import _

_DATE_AND_TIME = re.compile(
    r"20\d\d[-_.]\d\d[-_.]\d\d[-_ T]\d\d[-_.:]?\d\d|\b20\d\d,? \d{1,2}[-_.:]?\d\d ?[AP]M\b"
)


class Folders(Platform):
    name = "folders"
    title = "folders"
    download = _("a folder or file for each student")
    roster_columns = ("folder",)
    mixes_assignments = True

    @property
    def alias_name(self) -> str:
        return "folder"

    def recognises(self, listing: DownloadListing) -> bool:
        return True

    def deliveries(self, listing: DownloadListing) -> list[Delivery]:
        """`s001/`, `s001.zip`, or `s001.py` with perhaps `s001.yaml` and `s001.md` beside it."""
        companions = defaultdict(list)
        for node in listing.nodes:
            if not listing.could_be_student(node) and is_work(node.name):
                companions[node.stem].append(node)
        deliveries = []
        for node in listing.students:
            beside = companions[node.stem] if node.file and is_code(node.name) else []
            deliveries.append(Delivery(node.name, Alias("folder", node.stem), [node, *beside]))
        taken = {node.name for delivery in deliveries for node in delivery.nodes}
        listing.leave_out_all_but(taken, _("It is not a student's folder, zip or code file."))
        return deliveries


def unknown_name(listing: DownloadListing) -> str | None:
    """An example, if most names were given by a platform that we do not know.

    Such a name holds a time, or the student's own file name after some prefix.
    """
    endings = tuple(mark + name for name in listing.expected for mark in "_- ")
    names = [
        node.name
        for node in listing.nodes
        if (node.file and node.name.lower().endswith(endings))
        or (listing.could_be_student(node) and _DATE_AND_TIME.search(node.name))
    ]
    return names[0] if listing.is_most(len(names)) else None
