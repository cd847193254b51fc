"""Finding the class in a download, and one assignment's work in each student's part of it."""

from __future__ import annotations

import os
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course import Assignment
from grader.errors import SubmissionError, UserError
from grader.gradebook.book import FILE_NAME
from grader.intake import Submission
from grader.intake.contents import without
from grader.intake.finding import MAX_WRAPPERS, find_work
from grader.intake.main_file import NOTEBOOK, SCRIPT
from grader.intake.names import canonical, is_code
from grader.intake.tree import Node, open_class_zip, open_download, raw_files
from grader.lms import BY_ALIAS, FOLDERS, PLATFORMS, Delivery, DownloadListing, Platform, detect
from grader.lms.folders import unknown_name
from grader.text import Text, _, listed

_DOCUMENTS = (".html", ".doc", ".docx", ".wps", ".odt", ".rtf", ".pdf")


@dataclass
class Discovery:
    platform: Platform
    deliveries: list[Delivery]
    left_out: list[tuple[str, Text]]


def discover(
    path: Path, assignment: Assignment, out: Path, layout: str | None, archives: ExitStack
) -> Discovery:
    """Split `path` by student, reading no work yet. Its zips stay open in `archives`."""
    expected = {SCRIPT, NOTEBOOK, *map(canonical, assignment.starter("en"))}
    node = open_download(path, out)
    if not (node.is_folder or node.is_zip):
        raise UserError(_("{path} is neither a folder nor a zip file.", path=path))
    listing = _list(node, assignment.id, expected, archives)
    for _wrapper in range(MAX_WRAPPERS):
        inner = _unwrapped(listing, assignment, archives)
        if inner is None:
            break
        listing = inner
    if _is_one_submission(listing) or _by_assignment(listing, assignment):
        message = _(
            "{path} holds one student's work, not a class's. "
            "Name the folder above it, or use `grade submit`.",
            path=path,
        )
        raise UserError(message)
    platform = PLATFORMS[layout] if layout else detect(listing)
    if not layout and platform is FOLDERS and (example := unknown_name(listing)):
        message = _(
            "Nothing was graded, because names such as `{name}` follow no layout that is known. "
            "Put each student's files in a folder named for their id. If every name is a "
            "student's id already, add `--layout folders`.",
            name=example,
        )
        raise UserError(message)
    return Discovery(platform, platform.deliveries(listing), listing.left_out)


def _is_platforms(name: str) -> bool:
    return any(platform.gives_name(name) for platform in PLATFORMS.values())


def _list(
    node: Node, assignment_id: str, expected: set[str], archives: ExitStack
) -> DownloadListing:
    escaping: list[str] = []
    if node.is_zip:
        node, escaping = open_class_zip(node, archives, _is_platforms)
    listing = DownloadListing(node.name, [], assignment_id, expected)
    listing.left_out += [(name, _("Its path leads out of the zip file.")) for name in escaping]
    for child in node.children(_is_platforms):
        if _is_output(child):
            listing.left_out.append((child.name, _("It holds a gradebook.")))
        elif not _only_leads_to_output(child):
            listing.nodes.append(child)
    return listing


def _is_output(node: Node) -> bool:
    has_gradebook = node.path and os.path.lexists(node.path / FILE_NAME)
    return bool(has_gradebook) and not any(is_code(child.name) for child in node.children())


def _only_leads_to_output(node: Node) -> bool:
    above = node.path and any(out.is_relative_to(node.path) for out in node.skip)
    return bool(above) and not any(is_code(entry.name) for entry in node.entries())


def _unwrapped(
    listing: DownloadListing, assignment: Assignment, archives: ExitStack
) -> DownloadListing | None:
    """What is inside the only folder or zip, if that is a class and not a class of one."""
    students = listing.students
    if _by_assignment(listing, assignment):
        students = [node for node in students if node.stem.lower() == assignment.id.lower()]
    if len(students) != 1 or not (students[0].is_folder or students[0].is_zip):
        return None
    try:
        inner = _list(students[0], assignment.id, set(listing.expected), archives)
        ids = {id.lower() for id in assignment.course.ids}
        is_class = detect(inner) is not FOLDERS or (
            not any(inner.is_work(node) or node.stem.lower() in ids for node in inner.nodes)
            and not any(node.file and is_code(node.name) for node in inner.nodes)
            and sum(node.is_zip or node.holds(is_code) for node in inner.nodes) > 1
        )
    except (SubmissionError, OSError):
        return None
    if not is_class:
        return None
    reason = _("It lies outside `{folder}`, which holds the class.", folder=students[0].name)
    listing.leave_out_all_but({students[0].name}, reason)
    inner.left_out += listing.left_out
    return inner


def _by_assignment(listing: DownloadListing, assignment: Assignment) -> bool:
    """Whether every name that could be a student's is an assignment's."""
    names = {node.stem.lower() for node in listing.students}
    return bool(names) and names <= {id.lower() for id in assignment.course.ids}


def _is_one_submission(listing: DownloadListing) -> bool:
    return any(map(listing.is_work, listing.nodes)) and not any(
        node.is_zip or (node.is_folder and node.holds(is_code)) for node in listing.nodes
    )


def read_work(delivery: Delivery, assignment: Assignment) -> tuple[Submission, Text | None]:
    """The submission, or else whatever can be kept of it and why it cannot be read."""
    platform = BY_ALIAS[delivery.alias.platform]
    if not delivery.nodes:
        return Submission({}), _("No file was attached.")
    try:
        work = find_work(delivery.nodes, assignment, is_mixed=platform.mixes_assignments)
    except SubmissionError as error:
        return raw_files(delivery.nodes, assignment.file_rules), error.describe()
    if platform.added_files:
        work = replace(work, files=without(work.files, platform.added_files))
    if _is_only_documents(work, assignment):
        names = listed(f"`{name}`" for name in list(work.files)[:12])
        return work, _("None of its files is of a kind that is graded: {names}.", names=names)
    return work, None


def _is_only_documents(work: Submission, assignment: Assignment) -> bool:
    """Such as a platform's text entry, or code pasted into Word."""
    if not work.files or not all(name.lower().endswith(_DOCUMENTS) for name in work.files):
        return False
    if any(item.review and item.points for item in assignment.rubric.items):
        return False  # they are the write-up
    return not any(
        name.lower().endswith(_DOCUMENTS)
        for name in [*assignment.rubric.files, *assignment.starter("en")]
    )
