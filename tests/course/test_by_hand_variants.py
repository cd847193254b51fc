"""Variants of the assignments that are worked by hand. With no code, each grade is quick."""

import pytest

from grader.authoring.variants import require_sound_variants
from grader.intake import Submission
from grader.samples import samples_of

BY_HAND = ["warmup", "hw01", "hw02", "hw03", "hw04", "hw10"]
SEEDS = range(1, 13)


def answers_of(sample, variant=None):
    return sample.submission(variant).files["answers.yaml"]


def verdict(grader, assignment, answers):
    result = grader.grade(assignment.id, Submission({"answers.yaml": answers}))
    return sorted(result.mistakes), {item.id: item.status for item in result.items}


@pytest.mark.parametrize("id", BY_HAND)
def test_every_variant_is_solvable_and_shows_each_mistake(course, grader, id):
    assignment = course.assignment(id)
    require_sound_variants(assignment)
    samples = (s for s in samples_of(assignment, "right", "wrong") if s.follows_variants)
    for answers, sample in {answers_of(sample): sample for sample in samples}.items():
        expected = verdict(grader, assignment, answers)
        for variant in map(assignment.variants.numbered, SEEDS):
            found = verdict(grader, assignment, answers_of(sample, variant))
            assert found == expected, (sample.name, variant.numbers)


@pytest.mark.parametrize("id", BY_HAND)
def test_a_classmates_answers_earn_next_to_nothing(course, grader, id):
    assignment = course.assignment(id)
    reference, scores = samples_of(assignment)[0], []
    for seed in SEEDS:
        theirs, mine = (assignment.variants.of(f"{who}{seed}") for who in "ab")
        copied = answers_of(reference, theirs).replace(theirs.name.encode(), mine.name.encode())
        result = grader.grade(id, Submission({"answers.yaml": copied}))
        assert result.variant == mine.name
        scores.append(result.score)
    assert sum(scores) / len(scores) <= 6, scores


@pytest.mark.parametrize("id", BY_HAND)
def test_few_students_of_a_class_share_their_numbers(course, id):
    variants = course.assignment(id).variants
    assert len({str(variants.of(f"s{number}").numbers) for number in range(300)}) >= 285
