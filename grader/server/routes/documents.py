"""What the review page shows inside itself: views of an attempt, its pictures and its files."""

from __future__ import annotations

from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, HTMLResponse, StreamingResponse

from grader.gradebook import Attempt
from grader.intake.contents import chunks_of
from grader.server.auth import STAFF_ONLY
from grader.server.classroom import Room, RowId
from grader.server.documents import ViewName
from grader.server.marking import review_item
from grader.server.refusal import not_found
from grader.writeups.anonymise import neutral_name
from grader.writeups.listings import style_sheet

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)

_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'"}


@pages.get("/writeup.css")
def writeup_style() -> Response:
    return Response(style_sheet(), media_type="text/css")


@pages.get("/attempts/{attempt_id}/review/{item_id}/view/{view}")
def view_of_attempt(
    room: Room, attempt_id: RowId, item_id: str, view: ViewName, names: bool = False
) -> Response:
    attempt = _attempt(room, attempt_id)
    item = review_item(room.book, attempt.assignment, item_id)
    return HTMLResponse(room.documents.show(attempt, item, view, names))


@pages.get("/pictures/{key}")
def stored_picture(room: Room, key: str) -> Response:
    path = room.documents.converter.store.find(key)
    if path is None:
        raise not_found()
    headers = _INERT | {"Cache-Control": "private, max-age=3600, immutable"}
    return FileResponse(path, media_type=f"image/{path.suffix[1:]}", headers=headers)


@pages.get("/attempts/{attempt_id}/files/{number}")
def handed_in_file(room: Room, attempt_id: RowId, number: RowId, names: bool = False) -> Response:
    """Always as a download, so that nothing in it runs as one of our pages."""
    files = room.book.attempts.submission(_attempt(room, attempt_id).id).contents
    if number >= len(files):
        raise not_found()
    name = sorted(files)[number]
    saved_as = name.rpartition("/")[2] if names else neutral_name(attempt_id, number, name)
    headers = _INERT | {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(saved_as)}"}
    return StreamingResponse(
        chunks_of(files[name]), media_type="application/octet-stream", headers=headers
    )


def _attempt(room: Room, attempt_id: int) -> Attempt:
    attempt = room.book.attempts.find(attempt_id)
    if attempt is None:
        raise not_found()
    return attempt
