"""The handout's examples, and whether the table and the answers can be read."""

from contextlib import suppress

import numpy as np

from grader.checks import (
    Answer,
    Array,
    Example,
    Files,
    Numbers,
    Part,
    Student,
    SubmissionError,
    Text,
    _,
    as_array,
    check,
    expect,
    fail,
    matches,
    show,
)
from grader.checks.experiments import expect_zero_is_a_seed, left_unchanged, replay
from grader.checks.networks import Mlp, same_weights
from hw06 import task
from hw06.formula import expect_probed

FIXED_BATCH = _("Use the `x` and `y` that `probe` is given, not the fixed batch.")
EXAMPLE_MODEL = _("`model` was given the weights of the handout's example.")
EXAMPLE_WEIGHTS = np.array([0, 0, 1, 0, 0.5, -0.5, 4, 1, 0, 0, 0, 0, 0.5, 0.5, 0.5, 0.5, 0])
EXAMPLE_X, EXAMPLE_Y = np.array([[1.0, 2.0]]), np.array([1.0])
EXAMPLE_PROBE = {
    "hidden": np.array([[0, 0.7616, -0.4621, 1]]),
    "grad_weight": np.array([[-0.1715, -0.343], [-0.072, -0.1441], [-0.1349, -0.2698], [0.0, 0.0]]),
    "grad_bias": np.array([-0.1715, -0.072, -0.1349, 0.0]),
    "loss": 0.4201,
}
WEIGHTS_AFTER_TWO_STEPS = np.array(
    [[0.0321, 0.0642], [1.0134, 0.0269], [0.5258, -0.4484], [4.0, 1.0]]
)


@check("schemes")
def test_model_of_the_example(student: Student) -> None:
    """`build_model("zeros", 0)` is a 2→4→1 Tanh model that returns logits."""
    task.expect_tanh_model(task.build(student, "zeros", 0))


@check("controlled")
def test_same_seed_twice(student: Student) -> None:
    """`build_model("random", 0)` gives the same hidden weights every time."""
    expect_zero_is_a_seed(lambda seed: task.seeded_weights(student, "random", seed))


@check("probe")
def test_probe_of_the_example(student: Student, variant: Numbers) -> None:
    """With the weights in the handout, `probe` gives the figures in the handout."""
    network = task.build_to_use(student)
    start = network.load_example(EXAMPLE_WEIGHTS, "tanh")
    found = task.probe(student, network, EXAMPLE_X, EXAMPLE_Y)
    if start:  # a wrong model has its own item, and may still be probed in the right way
        hidden = as_array(found["hidden"], "result['hidden']", finite=False)
        if len(task.fixed_batch(variant)[0]) in hidden.shape:
            expect(found, EXAMPLE_PROBE, atol=2e-4, hint=FIXED_BATCH)
        batch = (EXAMPLE_X, EXAMPLE_Y)
        expect_probed(student, network, batch, found, EXAMPLE_PROBE, EXAMPLE_MODEL, atol=2e-4)


@check("training")
def test_training_of_the_example(student: Student, variant: Numbers) -> None:
    """From the weights in the handout, two steps of `train` give the weights in the handout."""
    network = task.build_to_use(student)
    start = network.load_example(EXAMPLE_WEIGHTS, "tanh")
    task.train(student, network, EXAMPLE_X, EXAMPLE_Y, 2)
    end = network.weights()
    found, right = end.layers[0].weight.round(4), WEIGHTS_AFTER_TWO_STEPS
    if not start or matches(found, right, atol=2.5e-4):
        return
    if same_weights(start, end):
        hint = _("Print a weight after each step: one of the `model` passed in, not a copy.")
        fail(_("`train` left every weight of the model as it was."), at=student.train, hint=hint)
    fail(
        _("From the weights of the handout's example, two steps do not give its hidden weights."),
        at=student.train,
        example=Example("train(model, x, y, 2)", show(found), show(right)),
        hint=hint_on_training(student, variant, start, end),
    )


@check("observations")
def test_table_is_complete(student: Student, files: Files, variant: Numbers) -> None:
    """`SEED` is an integer, and `observations.csv` has a row for each scheme and unit."""
    task.read_table(files).expect_every_run(task.ROWS, mistake=None)
    task.read_seed(student, variant)


@check("conclusions")
def test_conclusions_are_filled_in(answers: Answer, part: Part) -> None:
    """`answers.yaml` names two schemes, and its other entries are true or false."""
    for name in ("symmetric", "saturated"):
        with part():
            task.read_scheme(answers[name])
    for scheme in task.SCHEMES:
        with part():
            answers["units_differ_after_training"][scheme].boolean()
    with part():
        answers["zeros_stay_equal_with_unequal_output_weights"].boolean()


def hint_on_training(student: Student, variant: Numbers, start: Mlp, end: Mlp) -> Text | None:
    """What two steps of `train` did instead, or else whether one step is right."""
    example = (EXAMPLE_X, EXAMPLE_Y)

    def is_after(mlp: Mlp, batch: tuple[Array, Array], steps: int) -> bool:
        return matches(mlp.flat, replay(start, task.recipe(*batch), steps).end.flat)

    for batch, steps, hint in (
        (task.fixed_batch(variant), 2, task.NOT_THE_FIXED_BATCH),
        (example, 1, _("Those are the weights after one update. Count how often they change.")),
        (example, 3, _("Those are the weights after three updates. Count how often they change.")),
    ):
        if is_after(end, batch, steps):
            return hint
    with suppress(SubmissionError):
        network = task.build_to_use(student)
        network.load(start)
        task.train(student, network, *example, 1)
        if is_after(network.weights(), example, 1):
            return _("One step is right. Print the second update: it should be `-0.1 * grad` too.")
    return left_unchanged(start, end, replay(start, task.recipe(*example), 2).end)
