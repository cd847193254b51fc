"""Rate limits. They count by person, so that a class behind one address is never held up."""

from __future__ import annotations

import math
import time
from http import HTTPStatus

from grader.server.refusal import Refusal
from grader.text import _

_MOST_REMEMBERED = 50_000


class Rate:
    """Allows a `burst` at once, and then `per_minute`. Only the event loop calls it."""

    def __init__(self, burst: int, per_minute: int) -> None:
        self._interval = 60 / per_minute
        self._credit = (burst - 1) * self._interval
        self._rested_at: dict[object, float] = {}  # least recently used first

    def spend(self, key: object) -> None:
        now = time.monotonic()
        rested_at = max(now, self._rested_at.get(key, now))
        if (wait := math.ceil(rested_at - now - self._credit)) > 0:
            message = _("Too many requests. Try again in {seconds} s.", seconds=wait)
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": str(wait)})
        self._rested_at.pop(key, None)
        self._rested_at[key] = rested_at + self._interval
        if len(self._rested_at) > _MOST_REMEMBERED:
            del self._rested_at[next(iter(self._rested_at))]
