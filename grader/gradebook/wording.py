"""A grade in words."""

from __future__ import annotations

from grader.gradebook.policy import State
from grader.text import Text, _

STATES: dict[State, Text] = {
    "final": _("final"),
    "pending": _("awaiting review"),
    "hidden": _("hidden checks have not run"),
    "error": _("the grader failed"),
    "ungraded": _("not graded yet"),
    "undated": _("marked late, time unknown"),
    "missing": _("nothing handed in"),
    "excused": _("excused"),
}
