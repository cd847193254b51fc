"""The samples' data is `abs(x)`, lifted to pass through the variant's point."""

import re

import numpy as np

from grader.samples import written_by

LAST_LOSSES = b"""
with open("losses", "w") as file:
    print(*(train(build_model(s), %d)[-1]["loss"] for s in ("active", "dead")), file=file)
"""


def inputs(samples, point):
    reach = abs(point[0]) if point else 1.75
    return np.linspace(-reach, reach, samples).round(2)[:, None].tolist()


def lift(point):
    return round(point[1] - abs(point[0]), 1) if point else 0


def targets(point):
    return f"(X.abs() + {lift(point)})" if point else "X.abs()"


def floor(samples, point, ddof=0):
    return round(float(np.abs(inputs(samples, point)).var(ddof=ddof)), 4)


def widened(values, units):
    """Further units repeat the third and the fourth."""
    return [*values, *values[2:]][:units]


def derive(files, variant):
    """Each sample reports the losses that its own code gives."""
    script = files["solution.py"] + LAST_LOSSES % variant["steps"]
    active, dead = written_by({"solution.py": script}, "losses")["losses"].split()
    losses = f"  active: {active}\n  dead: {dead}"
    answers = files["answers.yaml"].decode()
    return {"answers.yaml": re.sub("  active: .*\n  dead: .*", losses, answers)}
