"""Comments that the markers of one question share, to use again."""

from __future__ import annotations

from grader.errors import UserError
from grader.gradebook.database import Database
from grader.text import _

MAX_COMMENTS = 100


class StockComments:
    def __init__(self, db: Database, assignment_id: str, item_id: str) -> None:
        self._db = db
        self._question = assignment_id, item_id

    def all(self) -> dict[int, str]:
        """By id, oldest first."""
        query = "SELECT id, text FROM stock_comments WHERE assignment = ? AND item = ? ORDER BY id"
        return dict(self._db.rows(query, *self._question))

    def add(self, text: str) -> None:
        if not text.strip():
            raise UserError(_("Write the comment first."))
        with self._db.transaction():
            if len(self.all()) >= MAX_COMMENTS:
                raise UserError(_("A question keeps {most} comments at most.", most=MAX_COMMENTS))
            query = "INSERT OR IGNORE INTO stock_comments VALUES (NULL, ?, ?, ?)"
            self._db.execute(query, *self._question, text.strip())

    def remove(self, comment_id: int) -> None:
        with self._db.transaction():
            query = "DELETE FROM stock_comments WHERE assignment = ? AND item = ? AND id = ?"
            self._db.execute(query, *self._question, comment_id)
