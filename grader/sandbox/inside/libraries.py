"""Imports the libraries that students use, and fits them to a small process with no screen."""

from __future__ import annotations

import functools
import importlib
import random
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from grader.sandbox.inside import optimisers


def preload(names: Iterable[str]) -> None:
    for name in names:
        # The student's own import will name a missing or broken package, on their line.
        with suppress(Exception):
            importlib.import_module(name)
    if "torch" in sys.modules:  # a confined process cannot read the engine's files
        importlib.import_module("grader.sandbox.inside.watching.watcher")
    fit()


def fit() -> None:
    """Adjust each library that has been imported since the last time, by us or by the student."""
    for name in [name for name in _UNFITTED if name in sys.modules]:
        _UNFITTED.pop(name)(sys.modules[name])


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


def _ignore(*_arguments: object, **_options: object) -> None:
    pass


def _fit_torch(torch: Any) -> None:
    # More threads only add CPU time, and worker processes are refused.
    torch.set_num_threads = torch.set_num_interop_threads = _ignore
    torch.backends.mps.is_available = torch.mps.is_available = lambda: False
    construct = torch.utils.data.DataLoader.__init__

    @functools.wraps(construct)
    def without_workers(loader: Any, *arguments: object, **options: object) -> None:
        construct(loader, *arguments, **options)
        vars(loader).update(num_workers=0, persistent_workers=False, timeout=0)

    torch.utils.data.DataLoader.__init__ = without_workers
    optimisers.fit(torch)


def _fit_pyplot(pyplot: Any) -> None:
    pyplot.show = lambda *_arguments, **_options: pyplot.close("all")
    pyplot.pause = pyplot.waitforbuttonpress = pyplot.matplotlib.use = _ignore


def _fit_tqdm(tqdm: Any) -> None:
    # The notebook's bar needs widgets, and the usual lock needs shared memory.
    sys.modules["tqdm.notebook"] = tqdm.notebook = tqdm.std
    tqdm.std.tqdm_notebook, tqdm.std.tnrange = tqdm.tqdm, tqdm.trange
    tqdm.std.TqdmDefaultWriteLock.mp_lock = None


_UNFITTED: dict[str, Callable[[Any], None]] = {
    "torch": _fit_torch,
    "matplotlib.pyplot": _fit_pyplot,
    "tqdm": _fit_tqdm,
}
