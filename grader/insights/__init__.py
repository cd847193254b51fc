"""The class report, for staff: what to reteach, who needs attention, and what looks alike.

It only reads the gradebook. Nothing here changes a score.
"""

from grader.insights.page import fingerprint_ahead, render_class_report, warm_up, write_class_report

__all__ = ["fingerprint_ahead", "render_class_report", "warm_up", "write_class_report"]
