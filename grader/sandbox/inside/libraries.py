"""Imports the libraries that students use, and fits them to a small process with no screen."""

from __future__ import annotations

import functools
import importlib
import io
import random
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

MAX_PICTURES = 8
MAX_PICTURE_BYTES = 400_000
PICTURE_PIXELS = 900


class Gallery:
    """The figures that the program shows or saves while it loads."""

    def __init__(self) -> None:
        self.open = False
        self._pictures: list[bytes] = []

    def add(self, figure: Any) -> None:
        if self.open and len(self._pictures) < MAX_PICTURES and not hasattr(figure, "_in_report"):
            figure._in_report = True
            picture = io.BytesIO()
            dpi = min(90, PICTURE_PIXELS / max(figure.get_size_inches()))
            figure.savefig(picture, format="png", dpi=dpi)
            if picture.tell() <= MAX_PICTURE_BYTES:
                self._pictures.append(picture.getvalue())

    def show(self, *_arguments: object, **_options: object) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums():
                if (figure := pyplot.figure(number)).axes:
                    self.add(figure)
            pyplot.close("all")

    def close(self) -> list[bytes]:
        with suppress(Exception):  # a figure that cannot be drawn must not cost the others
            self.show()
        self.open = False
        return self._pictures


gallery = Gallery()


def preload(names: Iterable[str]) -> None:
    for name in names:
        # The student's own import will name a missing package, on their line.
        with suppress(ImportError):
            importlib.import_module(name)
    if "torch" in sys.modules:
        _fit_torch()
    if "matplotlib.pyplot" in sys.modules:
        _fit_pyplot()


def reseed(seed: int) -> None:
    """Forked processes share one random state, which would make unseeded code look seeded."""
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed % 2**32)
        numpy_random.bit_generator.randbits = random.Random(seed).getrandbits  # default_rng()
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def enable_gradients() -> None:
    """A notebook may end by switching gradients off, which must not break its functions."""
    if torch := sys.modules.get("torch"):
        torch.set_grad_enabled(True)


@functools.cache
def _fit_torch() -> None:
    torch: Any = sys.modules["torch"]
    # More threads only add CPU time, and worker processes are refused.
    torch.set_num_threads = torch.set_num_interop_threads = lambda _count: None
    construct = torch.utils.data.DataLoader.__init__

    @functools.wraps(construct)
    def without_workers(loader: Any, *arguments: object, **options: object) -> None:
        construct(loader, *arguments, **options)
        vars(loader).update(num_workers=0, persistent_workers=False, timeout=0)

    torch.utils.data.DataLoader.__init__ = without_workers


@functools.cache
def _fit_pyplot() -> None:
    pyplot: Any = sys.modules["matplotlib.pyplot"]
    save = pyplot.Figure.savefig

    @functools.wraps(save)
    def save_and_keep(figure: Any, *arguments: object, **options: object) -> None:
        save(figure, *arguments, **options)
        gallery.add(figure)

    pyplot.Figure.savefig = save_and_keep
    pyplot.show = lambda *_arguments, **_options: gallery.show()
    pyplot.pause = lambda _seconds: None
