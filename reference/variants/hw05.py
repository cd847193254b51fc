"""Each sample's table is made by that sample's own code."""

from grader.samples import written_by


def derive(files, variant):
    return written_by(files, "runs.csv")
