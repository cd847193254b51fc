"""Samples to try the grader on, made from a course's reference work."""
