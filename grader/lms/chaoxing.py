"""Chaoxing (学习通): one `<student number>-<name>.zip` for each student."""

from __future__ import annotations

import re
from dataclasses import replace

from grader.gradebook import Alias
from grader.lms.folders import Folders
from grader.lms.listing import Delivery, DownloadListing
from grader.lms.platform import Platform
from grader.text import _

_NAME = re.compile(r"(?P<id>[A-Za-z]*[0-9][A-Za-z0-9]*)-(?P<name>.+)")
_SECOND_NUMBER = re.compile(r"[0-9]{6}")


class Chaoxing(Platform):
    name = "chaoxing"
    title = "Chaoxing"
    download = _("a Chaoxing download")
    roster_columns = ("chaoxing", "学习通")

    def recognises(self, listing: DownloadListing) -> bool:
        found = (_NAME.fullmatch(node.stem) for node in listing.students)
        numbers = {match["id"] for match in found if match and _is_number(match, listing)}
        return listing.is_most(len(numbers))

    def deliveries(self, listing: DownloadListing) -> list[Delivery]:
        """Students who name their own files this way do not all keep to it."""
        deliveries, others = [], []
        for node in listing.nodes:
            match = _NAME.fullmatch(node.stem)
            is_plain = match and not _SECOND_NUMBER.search(match["name"])
            if match and is_plain and match["id"].lower() != listing.assignment_id.lower():
                alias = Alias(self.name, match["id"])
                deliveries.append(Delivery(node.name, alias, [node], match["name"]))
            else:
                others.append(node)
        return deliveries + Folders().deliveries(replace(listing, nodes=others))


def _is_number(match: re.Match[str], listing: DownloadListing) -> bool:
    """`2027001-张三` is such a name. `hw01-张三` and `s1-final` are not."""
    if match["id"].lower() == listing.assignment_id.lower():
        return False
    is_long = sum(map(str.isdigit, match["id"])) >= 6 and not match["name"][0].isdigit()
    return is_long or "附件" in listing.name or bool(re.match("[\u4e00-\u9fff]", match["name"]))
