"""The figures that the program shows or saves while it loads."""

from __future__ import annotations

import io
import sys
from contextlib import suppress
from typing import Any

from grader.sandbox.pictures import MAX_PICTURES, is_small_png

_LONGER_SIDE_PIXELS = 900


class Gallery:
    def __init__(self) -> None:
        self.open = False
        self._pictures: list[bytes] = []

    def add(self, figure: Any) -> None:
        # Saving and then showing gives one picture; clearing the figure starts another.
        is_new = figure.axes and figure.axes != getattr(figure, "_axes_in_report", None)
        if self.open and is_new and len(self._pictures) < MAX_PICTURES:
            figure._axes_in_report = figure.axes
            picture = io.BytesIO()
            dpi = min(90, _LONGER_SIDE_PIXELS / max(figure.get_size_inches()))
            with suppress(Exception):  # a figure that cannot be drawn costs nothing else
                figure.savefig(picture, format="png", dpi=dpi)
            if is_small_png(picture.getvalue()):
                self._pictures.append(picture.getvalue())

    def show(self) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            try:
                for number in pyplot.get_fignums():
                    self.add(pyplot.figure(number))
            finally:
                pyplot.close("all")

    def close(self) -> list[bytes]:
        self.show()
        self.open = False
        return self._pictures


gallery = Gallery()
