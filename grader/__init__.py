"""An autograder for PyTorch coursework. Authors of checks import from `grader.checks`."""

__version__ = "0.3.1"
