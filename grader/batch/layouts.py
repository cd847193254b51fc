"""How each platform names what a student handed in."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import takewhile

from grader.batch.download import Node
from grader.gradebook import Alias
from grader.intake.names import canonical, is_code, is_work
from grader.intake.reading import OTHER_ARCHIVES
from grader.text import Text, _

_CANVAS = re.compile(
    r"(?:(?P<early>late_)?anon_(?P<anonymous>[a-z0-9]+)|(?P<name>\w*?)_(?P<late>late_)?(?P<id>\d+))"
    r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
    re.IGNORECASE,
)
_CANVAS_COPY = re.compile(r"-[0-9]{1,2}(?=\.\w+$)")
_MOODLE = re.compile(
    r"(?P<folder>(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z]+)(?:_(?P<file>.*))?"
)
_CHAOXING = re.compile(r"(?P<id>[A-Za-z]*[0-9][A-Za-z0-9]*)-(?P<name>.+)")
_CLONES = re.compile(r"(?P<prefix>.+)(?:-submissions|_submissions_[0-9_T]+)")
_CLASSROOM_FILES = (".classroom50.yaml", ".github/workflows/classroom.yml")


@dataclass(slots=True)
class Delivery:
    """One student's part of a download, under the name that its platform gives them."""

    label: str  # where it is in the download
    alias: Alias
    nodes: list[Node]
    name: str = ""
    late: bool = False
    original_names: tuple[str, ...] = ()


@dataclass
class Listing:
    """The top level of a download. Reading it fills `left_out`."""

    name: str
    nodes: list[Node]
    assignment_id: str
    expected: Collection[str]  # the names of the files that the assignment asks for
    left_out: list[tuple[str, Text]] = field(default_factory=list)

    def matching(self, pattern: re.Pattern[str]) -> list[tuple[Node, re.Match[str]]]:
        return [(node, match) for node in self.nodes if (match := pattern.fullmatch(node.name))]

    def is_work(self, node: Node) -> bool:
        """Whether this belongs inside one student's work, and so cannot be a student."""
        return not node.is_folder and canonical(node.name) in self.expected

    def could_be_student(self, node: Node) -> bool:
        packed = node.is_zip or node.name.lower().endswith(OTHER_ARCHIVES)
        return node.is_folder or packed or (is_code(node.name) and not self.is_work(node))

    def leave_out_all_but(self, taken: Collection[str], reason: Text) -> None:
        self.left_out += [(node.name, reason) for node in self.nodes if node.name not in taken]


def detect(listing: Listing) -> str:
    """A platform's layout needs most of the names, so that one odd name cannot decide it."""
    students = [node for node in listing.nodes if listing.could_be_student(node)]

    def most(count: int) -> bool:
        return 2 * count > len(students)

    if most(len(listing.matching(_MOODLE))):
        return "moodle"
    if most(sum(not node.is_folder for node, _match in listing.matching(_CANVAS))):
        return "canvas"
    prefix = _clone_prefix(listing)
    if prefix and most(sum(node.name.lower().startswith(prefix) for node in students)):
        return "github"
    found = (_CHAOXING.fullmatch(node.stem) for node in students)
    numbers = {match["id"] for match in found if match and _is_chaoxing(match, listing)}
    return "chaoxing" if most(len(numbers)) else "folders"


def _folders(listing: Listing) -> list[Delivery]:
    """`s001/`, `s001.zip`, or `s001.py` with perhaps `s001.yaml` and `s001.md` beside it."""
    companions = defaultdict(list)
    for node in listing.nodes:
        if not listing.could_be_student(node) and is_work(node.name):
            companions[node.stem].append(node)
    deliveries = []
    for node in filter(listing.could_be_student, listing.nodes):
        beside = companions[node.stem] if node.file and is_code(node.name) else []
        deliveries.append(Delivery(node.name, Alias("folder", node.stem), [node, *beside]))
    taken = {node.name for delivery in deliveries for node in delivery.nodes}
    listing.leave_out_all_but(taken, _("It is not a student's folder, zip or code file."))
    return deliveries


def _canvas(listing: Listing) -> list[Delivery]:
    by_student = defaultdict(list)
    for node, match in listing.matching(_CANVAS):
        anonymous = match["anonymous"] and f"anon-{match['anonymous']}"
        alias = Alias(
            "canvas", anonymous or match["id"], listing.assignment_id if anonymous else ""
        )
        by_student[alias, match["name"] or ""].append((node, match))
    taken = {node.name for files in by_student.values() for node, _match in files}
    listing.leave_out_all_but(taken, _("Its name is not one that Canvas gives."))

    deliveries = []
    for (alias, name), files in by_student.items():
        newest: dict[str, tuple[Node, re.Match[str]]] = {}
        for node, match in sorted(files, key=lambda file: int(file[1]["upload"] or 0)):
            file_name = _before_canvas(match["file"] or match["entry"], listing)
            if file_name in newest:
                reason = _("`{newer}` is a later upload of the same file.", newer=node.name)
                listing.left_out.append((newest[file_name][0].name, reason))
            newest[file_name] = node, match
        names = tuple(node.name for node, _match in newest.values())
        nodes = [node.renamed(file_name) for file_name, (node, _match) in newest.items()]
        late = any(match["late"] or match["early"] for _node, match in newest.values())
        deliveries.append(Delivery(names[0], alias, nodes, name, late, names))
    return deliveries


def _before_canvas(name: str, listing: Listing) -> str:
    """Canvas numbers a file that is uploaded again. A picture's number may be the student's."""
    plain = _CANVAS_COPY.sub("", name)
    if canonical(plain) in listing.expected:
        return plain
    # A module with a hyphen in its name cannot be imported, so the student did not choose it.
    return plain if name.endswith(".py") and plain[:-3].isidentifier() else name


def _moodle(listing: Listing) -> list[Delivery]:
    deliveries: dict[tuple[str, str], Delivery] = {}
    found = listing.matching(_MOODLE)
    for node, match in found:
        alias = Alias("moodle", match["id"], listing.assignment_id)
        first = Delivery(node.name, alias, [], match["name"], original_names=(match["folder"],))
        delivery = deliveries.setdefault((match["id"], match["name"]), first)
        delivery.nodes.append(node.renamed(match["file"]) if match["file"] else node)
    taken = {node.name for node, _match in found}
    listing.leave_out_all_but(taken, _("Its name has no Moodle participant id."))
    return list(deliveries.values())


def _chaoxing(listing: Listing) -> list[Delivery]:
    deliveries = [
        Delivery(node.name, Alias("chaoxing", match["id"]), [node], match["name"])
        for node in listing.nodes
        if (match := _CHAOXING.fullmatch(node.stem))
    ]
    taken = {delivery.label for delivery in deliveries}
    listing.leave_out_all_but(taken, _("Its name is not a student number, a hyphen and a name."))
    return deliveries


def _is_chaoxing(match: re.Match[str], listing: Listing) -> bool:
    """`2027001-张三` is such a name. `hw01-张三` and `s1-final` are not."""
    if match["id"].lower() == listing.assignment_id.lower():
        return False
    is_number = sum(map(str.isdigit, match["id"])) >= 6 and not match["name"].isdigit()
    return is_number or "附件" in listing.name or bool(re.match("[\u4e00-\u9fff]", match["name"]))


def _github(listing: Listing) -> list[Delivery]:
    prefix = _clone_prefix(listing) or _shared_prefix(listing.nodes)
    deliveries = [
        Delivery(node.name, Alias("github", node.stem[len(prefix) :].lower()), [node])
        for node in filter(listing.could_be_student, listing.nodes)
        if node.stem.lower().startswith(prefix) and len(node.stem) > len(prefix)
    ]
    reason = _("It is not a repository whose name starts with `{prefix}`.", prefix=prefix)
    listing.leave_out_all_but({delivery.label for delivery in deliveries}, reason)
    return deliveries


def _clone_prefix(listing: Listing) -> str:
    """User names hold hyphens too, so the part before them must come from elsewhere."""
    if named := _CLONES.fullmatch(listing.name):
        prefix = f"{named['prefix'].lower()}-"
        if any(node.name.lower().startswith(prefix) for node in listing.nodes):
            return prefix
    clones = [node for node in listing.nodes if _has(node, ".git", *_CLASSROOM_FILES)]
    up_to_id = re.compile(rf"(.*?-)??{re.escape(listing.assignment_id.lower())}-")
    found = Counter(match[0] for node in clones if (match := up_to_id.match(node.name.lower())))
    if found:
        return found.most_common(1)[0][0]
    return _shared_prefix([node for node in clones if _has(node, *_CLASSROOM_FILES)])


def _shared_prefix(nodes: list[Node]) -> str:
    names = [node.name.lower().split("-")[:-1] for node in nodes if node.is_folder]
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))
    return "".join(f"{words[0]}-" for words in shared) if len(names) > 1 else ""


def _has(node: Node, *names: str) -> bool:
    return any(node.path and os.path.lexists(node.path / name) for name in names)


LAYOUTS: dict[str, Callable[[Listing], list[Delivery]]] = {
    "folders": _folders,
    "canvas": _canvas,
    "moodle": _moodle,
    "chaoxing": _chaoxing,
    "github": _github,
}
