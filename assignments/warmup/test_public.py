"""The handout's examples, and whether `answers.yaml` can be read."""

from common.logits import CORNERS, XOR, expect_fits_xor
from grader.checks import (
    Answer,
    Numbers,
    Part,
    Report,
    Student,
    Text,
    _,
    as_dict,
    as_list,
    check,
    expect,
    expect_error,
    hinting,
    matches,
    show,
)
from grader.checks.networks import logits_of, regions_plot
from grader.figures import Flow, Step, Tone
from warmup.example import (
    CACHE,
    ONLY_BITS,
    PARAMS,
    WITHOUT_RELU,
    X,
    blame_dense,
    expect_example_layer,
    expect_pass,
)
from warmup.trained import EXAMPLE_SEED, expect_tanh_network, fit_example
from warmup.variant import key


@check("dense")
def test_layer_of_the_example(student: Student) -> None:
    """`dense` gives the hidden layer of the worked example, with and without ReLU."""
    expect_example_layer(student)


@check("xor")
def test_xor_of_the_example(student: Student) -> None:
    """`xor([1, 0])` is 1, and `xor([1, 2])` is refused."""
    blame_dense(student, student.xor, 1.0, [1, 0])
    expect(student.xor([1, 0]), 1.0)
    with hinting(ONLY_BITS), expect_error(ValueError):
        student.xor([1, 2])


@check("forward")
def test_pass_of_the_example(student: Student, report: Report) -> None:
    """`forward` retraces the worked example."""
    blame_dense(student, student.forward, (4.0, CACHE), X, PARAMS)
    found = student.forward(X, PARAMS)
    cache = as_dict(as_list(found, length=2)[1], "result[1]", keys=CACHE)
    steps = []
    for name, right in CACHE.items():
        tone: Tone = "good" if matches(cache[name], right) else "bad"
        steps.append(Step(Text.verbatim(name), [show(cache[name])[:40]], tone))
    report.figure(Flow(_("Your `forward`, on the worked example"), steps))
    expect_pass(found, CACHE, WITHOUT_RELU)


@check("fit")
def test_fit_of_the_example(student: Student, report: Report) -> None:
    """`fit_xor(2026)` returns a 2→8→1 Tanh model that has learnt XOR."""
    model, mlp = fit_example(student)
    title = _("What your `fit_xor({seed})` has learnt", seed=EXAMPLE_SEED)
    caption = _("The four marks are the training points. The colour is what the model predicts.")
    report.figure(regions_plot(title, model, CORNERS, XOR, caption=caption))
    expect_tanh_network(model, mlp)
    expect_fits_xor(logits_of(model, CORNERS), model)


@check("by-hand")
def test_answers_are_filled_in(answers: Answer, variant: Numbers, part: Part) -> None:
    """Every entry of `answers.yaml` can be read."""
    first, second = key(variant["sum_at"]), key(variant["difference_at"])
    narrow, wide = variant["widths"]
    for read in (
        lambda: answers[f"affine_fit_at_{first}"].number(),
        lambda: answers[f"sum_at_{first}"]["h"].numbers(),
        lambda: answers[f"sum_at_{first}"]["y"].number(),
        lambda: answers[f"difference_at_{second}"]["z"].numbers(),
        lambda: answers[f"difference_at_{second}"]["h"].numbers(),
        lambda: answers[f"difference_at_{second}"]["y"].number(),
        lambda: answers[f"{second}_fixed_by_truth_table"].boolean(asks_if_same=True),
        lambda: answers["difference_without_relu"].numbers(4),
        lambda: answers["parameters"][f"2-{narrow}-1"].integer(),
        lambda: answers["parameters"][f"2-{wide}-1"].integer(),
    ):
        with part():
            read()
