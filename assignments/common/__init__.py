"""Helpers for any check. Students receive these, so nothing here may be an answer."""
