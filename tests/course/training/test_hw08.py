import pytest

from grader.grading import PRACTICE_KEY
from grader.samples import samples_of

ACTIVE = "[0.3, 0.2, -0.1, 0.4]"


@pytest.fixture
def edited(graded):
    return lambda *changes: graded("hw08", edits=[("solution.py", *change) for change in changes])


def test_samples_right_on_a_kink_are_not_a_fault(edited, lost):
    # 0.8 * 1.25 - 1 is 0 in float32, and above 0 when the same weights are replayed in float64.
    assert lost(edited((ACTIVE, "[-1.0, 0.175, 0.125, 0.3]"))).keys() <= {"conclusions"}


@pytest.mark.parametrize(
    ("change", "score", "words"),
    [
        (("hidden(X) > 0", "hidden(X) >= 0"), 81, "not with `>= 0`"),
        (("hidden(X) > 0", "model(X) > 0"), 77, "counts the model's outputs"),
        (("(hidden(X) > 0)", "(hidden(X) > 0).any(0)"), 77, "counts the units"),
        (("(hidden(X) > 0)", "(hidden(X) > 0).sum(1)"), 77, "number of samples alone"),
        (("(hidden(X) > 0)", "((hidden(X) > 0).sum() / 100)"), 77, "divided by 100, but"),
        (("gradient.norm()", "hidden.weight.grad.norm()"), 77, "leaves out the hidden biases"),
        (("gradient.norm()", "(gradient[:4].norm() + gradient[4:].norm())"), 77, "adds the norm"),
        (("gradient.norm()", "gradient.square().sum()"), 77, "square of the norm"),
        (
            ("gradient.norm()", "nn.utils.clip_grad_norm_(model.parameters(), 1e9)"),
            77,
            "output layer",
        ),
        (("gradient.norm()", "gradient.abs().max()"), 77, "how the handout defines"),
    ],
)
def test_a_wrong_record_is_pointed_out(edited, lost, said, change, score, words):
    result = edited(change)
    assert (result.score, lost(result)) == (score, {"records": ("failed",)})
    assert words in said(result)


def test_a_step_after_the_loop_is_told_to_move(edited, said):
    result = edited(("        optimiser.step()", "    optimiser.step()"))
    assert "both inside the loop" in said(result)


def test_right_records_from_a_copy_earn_nothing(edited, lost):
    result = edited(
        ("    hidden = ", "    import copy; model = copy.deepcopy(model)\n    hidden = ")
    )
    assert (result.item("records").score, lost(result)["records"]) == (0, ("failed",))


def test_a_run_that_blows_up_only_fails_to_learn(graded, lost):
    edits = [
        ("solution.py", "LR = 0.05", "LR = 50"),
        ("answers.yaml", "active: 4.868e-07", "active: nan"),
        ("answers.yaml", "dead: 0.3125", "dead: inf"),
    ]
    result = graded("hw08", edits=edits)
    assert (result.score, lost(result)) == (77, {"records": ("failed", "active-does-not-learn")})


def test_a_wholly_dead_active_start_blocks_learning(edited, lost):
    found = lost(edited((ACTIVE, "[-4.0] * 4")))
    assert (found["starts"], found["records"]) == (("failed", "active-not-active"), ("blocked",))


def test_the_starts_must_share_their_output_layer(edited, said):
    result = edited(("model[2].bias.zero_()", "model[2].bias.fill_(state == 'dead')"))
    assert "different output biases" in said(result)


def test_a_pre_activation_of_zero_is_not_negative(edited, lost):
    zeroed = "    if state == 'dead':\n        nn.init.zeros_(model[0].weight)\n    return model"
    result = edited(("[-3.0, -3.0, -3.0, -3.0]", "[0.0] * 4"), ("    return model", zeroed))
    assert lost(result) == {"starts": ("failed", "dead-not-dead")}


def test_answers_that_need_no_code_count_without_it(graded):
    assert graded("hw08", files={"solution.py": None}).score == 7.5


def rescaled(x=1, y=1, x_offset=0, y_offset=0, rate=0.05):
    """Edits that move the reference's data, and its starts with them."""
    moved = f"""
        model[0].weight.mul_({y} ** 0.5 / {x})
        model[0].bias.mul_({y} ** 0.5).sub_(model[0].weight[:, 0] * {x_offset})
        model[2].weight.mul_({y} ** 0.5)
        model[2].bias.fill_({y_offset})"""
    changes = [
        ("Y = X.abs()", f"X, Y = X * {x} + {x_offset}, X.abs() * {y} + {y_offset}"),
        ("\n        model[2].bias.zero_()", moved),
        ("LR = 0.05", f"LR = {rate}"),
    ]
    return [("solution.py", *change) for change in changes]


def judged_wrong(result):
    """The checks of `train` itself that did not pass. Whether it learns is another matter."""
    checks = [check for check in result.item("records").checks if "learns" not in check.name]
    return [check.name for check in checks if check.status != "passed"]


SCALES = [
    {"y_offset": 300},
    {"y_offset": 1000.1, "rate": 0.02},
    {"y_offset": -1e5},
    {"y": 1e3, "rate": 5e-5},
    {"y": 1e7, "rate": 5e-9},
    {"x": 1e3, "rate": 1e-7},
    {"x": 1e-4},
    {"x_offset": 2000, "rate": 1e-8},
]


@pytest.mark.parametrize("key", [PRACTICE_KEY, b"k" * 32])
@pytest.mark.parametrize("scale", SCALES, ids=str)
def test_right_training_passes_at_any_scale(graded, scale, key):
    assert judged_wrong(graded("hw08", edits=rescaled(**scale), key=key)) == []


@pytest.mark.parametrize("scale", SCALES, ids=str)
def test_wrong_training_fails_at_any_scale(graded, scale):
    never_cleared = ("solution.py", "        optimiser.zero_grad()\n", "")
    assert judged_wrong(graded("hw08", edits=[*rescaled(**scale), never_cleared]))


def test_a_loss_taken_after_the_update_keeps_half(edited, said):
    late = "optimiser.step()\n        records[-1]['loss'] = ((model(X) - Y) ** 2).mean().item()"
    result = edited(("optimiser.step()", late))
    assert result.item("records").score == 19
    assert "taken after its step's update" in said(result)


LATE_FRACTION = (
    "optimiser.step()",
    "optimiser.step(); records[-1]['active_fraction'] = (hidden(X) > 0).float().mean().item()",
)


@pytest.mark.parametrize("key", [PRACTICE_KEY, b"k" * 32])
def test_a_late_fraction_is_caught_where_no_run_crosses_a_kink(graded, said, key):
    changes = [(ACTIVE, "[3.0] * 4"), ("LR = 0.05", "LR = 0.001"), LATE_FRACTION]
    result = graded("hw08", edits=[("solution.py", *change) for change in changes], key=key)
    assert judged_wrong(result) == ["test_hidden_runs.test_any_start"]
    assert "`active_fraction` is taken after" in said(result)


@pytest.mark.parametrize(
    ("loss", "words"),
    [
        ("((model(X) - Y) ** 2).mean() / 2", "half of the MSE"),
        ("((model(X) - Y) ** 2).mean().sqrt()", "square root"),
        ("(model(X) - Y).abs().mean()", "mean absolute error"),
    ],
)
def test_another_loss_is_named(edited, said, loss, words):
    assert words in said(edited(("((model(X) - Y) ** 2).mean()", loss)))


def test_a_start_that_changes_is_told_to_seed(edited, said):
    assert "torch.manual_seed" in said(edited(("        model[2].bias.zero_()\n", "")))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        *((word, {}) for word in ("优化", "优化失败", "优化问题", "Optimization failure")),
        ("表达能力不足", {"conclusions": ("failed", "failure-taken-as-proof")}),
    ],
)
def test_a_cause_is_read_in_either_language(graded, lost, word, expected):
    assert lost(graded("hw08", edits=[("answers.yaml", "optimisation", word)])) == expected


def test_one_dict_appended_in_every_step_is_named(edited, lost, said):
    result = edited(
        ("    records = []\n", "    records, record = [], {}\n"),
        ("records.append(", "records.append(record)\n        record.update("),
    )
    assert lost(result) == {"records": ("failed",)}
    assert "Every record is the same object" in said(result)
    assert "reach your loss" not in said(result)


def test_losses_earn_nothing_without_a_train_that_gives_them(edited):
    assert edited(("def train(", "def fit(")).item("conclusions").score == 11.25


def test_a_variants_data_must_hold_its_point(course, grader, said):
    assignment = course.assignment("hw08")
    work = samples_of(assignment, "right")[0].submission(assignment.variants.numbered(1))
    work.files["solution.py"] = work.files["solution.py"].replace(b"\nY = ", b"\nY = 1 + ")
    assert "None of your samples is" in said(grader.grade("hw08", work, PRACTICE_KEY))


def test_a_sample_on_a_kink_does_not_take_the_blame_for_another_figure(edited, said):
    kink = (ACTIVE, "[-1.0, 0.175, 0.125, 0.3]")
    words = said(edited(kink, ("gradient.norm()", "gradient.abs().max()")))
    assert ("`grad_norm` is" in words, "`active_fraction` is" in words) == (True, False)


@pytest.mark.parametrize(("typed", "words"), [("1", "best constant"), ("0.559", "square root")])
def test_a_floor_that_is_another_figure_of_y_is_told_which(graded, said, typed, words):
    edit = ("answers.yaml", "dead_floor: 0.3125", f"dead_floor: {typed}")
    assert words in said(graded("hw08", edits=[edit]))


def test_a_wrong_loss_is_not_blamed_on_a_gpu(graded, said):
    result = graded("hw08", edits=[("answers.yaml", "dead: 0.3125", "dead: 0.5")])
    assert "GPU" not in said(result) + str(result.mistakes["table-not-reproduced"].hint)


@pytest.mark.parametrize("key", [PRACTICE_KEY, b"k" * 32])
def test_a_fraction_that_is_counted_once_is_caught_on_any_draw(graded, said, key):
    changes = [("    records = []\n", "    records, z = [], hidden(X)\n"), ("hidden(X) >", "z >")]
    result = graded("hw08", edits=[("solution.py", *change) for change in changes], key=key)
    assert judged_wrong(result) == ["test_hidden_runs.test_any_start"]
    assert ("`active_fraction` is" in said(result), "step ahead" in said(result)) == (True, False)


def test_a_factor_on_the_gradient_is_not_called_another_rate(edited, said):
    words = said(edited(("loss.backward()", "(loss / 2).backward()")))
    assert "The updates are those of a learning rate of 0.025" in words


def test_weights_that_blow_up_are_not_said_to_end_where_they_should(edited, said):
    words = said(
        edited(("LR = 0.05", "LR = 50"), ("loss.item()", "loss.item() + 1e3 * len(records)"))
    )
    assert "a later one is not" in words


def test_a_figure_that_never_changes_is_told_so(edited, said):
    stale = ("gradient.norm().item()", "records[0]['grad_norm'] if records else gradient.norm()")
    assert "`grad_norm` keeps its first value" in said(edited(stale))


CLAMP = """class Clamp(nn.Module):
    def forward(self, z):
        return z.clamp(min=0)


def build_model("""


@pytest.mark.parametrize(
    ("biases", "is_told"), [("[0.3, 0.2, -0.125, 0.4]", True), (ACTIVE, False)]
)
def test_a_slope_at_zero_counts_only_where_the_start_meets_it(edited, said, biases, is_told):
    result = edited(("nn.ReLU()", "Clamp()"), ("def build_model(", CLAMP), (ACTIVE, biases))
    assert ("The slope at 0 must be 0" in said(result)) == is_told


def test_clipped_gradients_are_not_the_recipe(edited, lost):
    clipped = "nn.utils.clip_grad_norm_(model.parameters(), 5); optimiser.step()"
    assert "records" in lost(edited(("optimiser.step()", clipped)))
