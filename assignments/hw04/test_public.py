"""The handout's examples, and whether each case can be read."""

from grader.checks import Answer, Numbers, Student, check
from hw04.cases import gradient_at, loss_at, read_capacity, read_optimisation, read_w0
from hw04.own_cases import require_own_loss, require_own_points, require_own_samples
from hw04.records import CAUSES, claimed_causes, expect_verdict, record


@check("causes")
def test_records_of_the_example(student: Student) -> None:
    """`causes` gives the results in the handout."""
    for evidence, established in (
        (record("fail", False, False, 2), {"implementation"}),
        (record(None, False, False, 3), set()),
    ):
        claimed = claimed_causes(student, evidence)
        for cause in CAUSES:
            expect_verdict(student, evidence, cause, claimed, established)


@check("capacity-case")
def test_capacity_is_filled_in(answers: Answer) -> None:
    """`capacity` has distinct points, each with a label and a weight."""
    require_own_points(read_capacity(answers["capacity"]), answers["capacity"])


@check("optimisation-case")
def test_optimisation_is_filled_in(answers: Answer, variant: Numbers) -> None:
    """`optimisation` has data, and two networks of one width."""
    typed = answers["optimisation"]
    require_own_samples(read_optimisation(typed, variant), typed)


@check("implementation-case")
def test_functions_run(student: Student) -> None:
    """At `W0`, `loss` is a finite number and both gradients have one finite entry per weight."""
    w0 = read_w0(student)
    loss_at(student.loss, w0)
    gradient_at(student.buggy_gradient, w0)
    gradient_at(student.fixed_gradient, w0)
    require_own_loss(student, w0)
