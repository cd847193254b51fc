"""What both the public and the hidden checks ask of `fit_xor`."""

from functools import lru_cache

from common.mlp import Mlp, read_mlp
from grader.checks import Model, Student, _, as_model, fail

EXAMPLE_SEED = 2026


def fit(student: Student, seed: int) -> tuple[Model, Mlp]:
    model = as_model(student.fit_xor(seed))
    return model, read_mlp(model, 2, "tanh")


# Both files of checks need this run, and training is slow. `student` is new for each submission.
@lru_cache(maxsize=1)
def fit_example(student: Student) -> tuple[Model, Mlp]:
    return fit(student, EXAMPLE_SEED)


def expect_tanh_network(model: Model, mlp: Mlp) -> None:
    if mlp.widths != [2, 8, 1]:
        fail(_("The model has widths {found}, not [2, 8, 1].", found=mlp.widths), at=model)
    if mlp.activation == "none":
        fail(_("The model has nothing between its layers."), at=model, mistake="no-activation")
    if mlp.activation != "tanh":
        message = _("The model uses `{name}` between its layers, not Tanh.", name=mlp.activation)
        fail(message, at=model)
    if mlp.output_activation != "none":
        message = _(
            "The model applies `{name}` to its output, but should return the logit as it is.",
            name=mlp.output_activation,
        )
        fail(message, at=model)
