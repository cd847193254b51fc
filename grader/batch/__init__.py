"""Grading a whole class: whose work is whose, the workers that grade it, and the run itself."""

import atexit
import gc


def collect_seldom() -> None:
    """For a process that grades a class. Looking for garbage is a quarter of its start-up."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)  # and most of its ending
