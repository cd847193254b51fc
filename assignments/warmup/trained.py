"""What both the public and the hidden checks ask of `fit_xor`."""

from functools import lru_cache

from common.logits import expect_logit_network
from grader.checks import Model, Student, as_model
from grader.checks.networks import Mlp, read_mlp

EXAMPLE_SEED = 2026


def fit(student: Student, seed: int) -> tuple[Model, Mlp]:
    model = as_model(student.fit_xor(seed))
    return model, read_mlp(model, 2, "tanh")


# Both files of checks need this run, and training is slow. `student` is new for each submission.
@lru_cache(maxsize=1)
def fit_example(student: Student) -> tuple[Model, Mlp]:
    return fit(student, EXAMPLE_SEED)


def expect_tanh_network(model: Model, mlp: Mlp) -> None:
    expect_logit_network(mlp, [2, 8, 1], "tanh", model, if_affine="no-activation")
