"""The handout's examples, and whether `answers.yaml` can be read."""

from contextlib import suppress

import numpy as np

from common.own_example import read_pair
from grader.checks import (
    Answer,
    Numbers,
    Part,
    Student,
    SubmissionError,
    check,
    expect,
    hinting,
    matches,
    tensor,
)
from hw02.advice import about_interval, about_local_map, about_merged_map
from hw02.blame import unless_from_merge
from hw02.network import ACTIVATIONS, own_network, read_kind

LAYERS = tensor([[1, 2], [-1, 3]]), tensor([1, -2]), tensor([[2, 5]]), tensor([4])
FIRST_UNIT = [[1, 2]], [1], [[2]], [4]
BOTH_UNITS = [[-3, 19]], [-4]


@check("kinds")
def test_kinds_are_filled_in(answers: Answer, part: Part) -> None:
    """Each `kind` is one of the three words, and `saturated_everywhere` is true or false."""
    for activation in ACTIVATIONS:
        with part():
            read_kind(answers[activation]["kind"])
    with part():
        answers["saturated_everywhere"].boolean()


@check("intervals")
def test_intervals_are_filled_in(answers: Answer, variant: Numbers) -> None:
    """`network` is your own, and each interval and its values can be read."""
    own_network(answers, variant)
    for activation in ACTIVATIONS:
        read_pair(answers[activation]["interval"])
        for key in ["value"] if activation == "tanh" else ["slope", "intercept"]:
            answers[activation][key].number()


@check("merge-affine")
def test_merging_the_example(student: Student) -> None:
    """`merge_affine` gives the result in the handout."""
    weight = np.array([[-3, 19]])
    mistakes = {"bias-not-propagated": (weight, [4])}
    found = student.merge_affine(*LAYERS)
    with hinting(about_merged_map(found, weight)):
        expect(found, (weight, np.array([-4])), mistakes=mistakes)


@check("local-affine")
def test_local_map_of_the_example(student: Student) -> None:
    """`local_affine` gives the result in the handout."""
    arguments, right = (*LAYERS, tensor([3, 1])), (np.array([[2, 4]]), np.array([6]))
    if not matches(found := student.local_affine(*arguments), right):
        hint = about_local_map(found, right[0], z=np.array([6, -2]))
        mistakes = {"relu-mask-ignored": BOTH_UNITS} if counts_idle_units(student) else {}
        with unless_from_merge(student, found, FIRST_UNIT), hinting(hint):
            expect(student.local_affine(*arguments), right, mistakes=mistakes)


@check("responsive-interval")
def test_interval_of_the_example(student: Student) -> None:
    """`responsive_interval` gives the result in the handout."""
    found, right = student.responsive_interval(2.0, -1.0, 0.36), (-0.049306, 1.049306)
    hint, mistakes = about_interval(found, *right, w=2.0), {"interval-reversed": right[::-1]}
    expect(found, right, mistakes=mistakes, hint=hint, atol=0.001, rtol=0)


def counts_idle_units(student: Student) -> bool:
    """Tried where no unit is active, since a wrong test for that can count both in the example."""
    with suppress(SubmissionError):
        return matches(student.local_affine(*LAYERS, tensor([-3, -2])), BOTH_UNITS)
    return False
