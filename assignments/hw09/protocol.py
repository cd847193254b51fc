"""Reads the protocol in `answers.yaml`, and the table of its runs.

A protocol that breaks a rule of the handout can still be run, so reading it is kept apart from
judging it.
"""

from common.own_example import require_given
from common.words import SYNONYMS
from grader.checks import Answer, Files, Numbers, _, fail
from grader.checks.experiments import RunTable, read_runs

CONFIGS = ("wide", "deep")
MOST_SEEDS = 5
MOST_LAYERS = 20
MOST_UNITS = 10_000


def read_widths(answer: Answer) -> list[int]:
    widths = [entry.integer() for entry in answer.entries()]
    if widths[:1] != [2] or widths[-1:] != [1]:
        message = _("`{key}` should start with 2 inputs and end with 1 output.", key=answer.path)
        fail(message, at=answer)
    if len(widths) - 2 > MOST_LAYERS or not all(1 <= width <= MOST_UNITS for width in widths):
        message = _(
            "`{key}` may have up to {layers} hidden layers, each of 1 to {units} units.",
            key=answer.path,
            layers=MOST_LAYERS,
            units=MOST_UNITS,
        )
        fail(message, at=answer)
    return widths


def read_seeds(answers: Answer) -> list[int]:
    """The different seeds, of which there is at least one."""
    if not (entries := answers["seeds"].entries()):
        fail(_("`seeds` is an empty list."), at=answers["seeds"])
    return list(dict.fromkeys(entry.integer() for entry in entries))


def read_steps(answers: Answer) -> int:
    if (steps := answers["steps"].integer()) < 1:
        fail(_("`steps` should be from 50 to 500."), at=answers["steps"])
    return steps


def read_rule(answers: Answer) -> str:
    rule = answers.get("select_by")
    return rule.word("mean", "median", "best", synonyms=SYNONYMS) if rule else "mean"


def read_config(answer: Answer) -> str:
    return answer.word(*CONFIGS, synonyms=SYNONYMS)


def read_table(files: Files) -> RunTable:
    keys = {"config": read_config, "seed": Answer.integer}
    return read_runs(
        files, "runs.csv", keys, dict.fromkeys(["val_loss", "test_accuracy"], Answer.real)
    )


def expect_wide_and_deep(answers: Answer) -> None:
    if len(read_widths(answers["wide"])) != 3:
        fail(_("`wide` should have exactly one hidden layer."), at=answers["wide"])
    if len(read_widths(answers["deep"])) < 5:
        fail(_("`deep` should have at least three hidden layers."), at=answers["deep"])


def expect_given(answers: Answer, variant: Numbers) -> None:
    """The protocol keeps to what the student's handout fixes, if anything."""
    require_given(answers["wide"], variant["wide"])
    for key, found in (("seeds", sorted(read_seeds(answers))), ("steps", read_steps(answers))):
        if variant[key] not in (None, found):
            given = str(variant[key])
            message = _("Your handout asks for `{key}` to be {given}.", key=key, given=given)
            fail(message, at=answers[key])
