"""Tools for those who write and hand out a course: starters, scaffolds, validation, release."""
