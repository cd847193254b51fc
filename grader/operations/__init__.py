"""Every change to a class, once. The command line and the server parse, call one, and render.

An operation is a function that takes a `Context` first, and makes its change inside
`context.change(permission)`:

    def excuse(context: Context, assignment_id: str, student_id: str, why: str) -> None:
        with context.change(Permission.MANAGE) as stale:
            context.book.rules.allow(assignment_id, student_id, who=context.who, excused=True)
            stale.add(assignment_id, student_id)
"""

from grader.gradebook.stale import Stale
from grader.operations.context import Context, NotPermitted, OldPage, Permission, fingerprint

__all__ = ["Context", "NotPermitted", "OldPage", "Permission", "Stale", "fingerprint"]
