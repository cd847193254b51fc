"""Grades and reports in the forms that spreadsheets and learning platforms take.

Each function writes to a binary file, which may be in memory, and returns an `Outcome` that lists
what it left out. Only final grades are written, and all arithmetic is the gradebook's.
"""

from grader.exports.outcome import Omission, Outcome
from grader.exports.packs import pack_reports
from grader.exports.plain import plain_csv

__all__ = ["Omission", "Outcome", "pack_reports", "plain_csv"]
