import pytest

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
        (("hidden(X) > 0", "model(X) > 0"), 77, "`active_fraction`"),
        (("gradient.norm()", "hidden.weight.grad.norm()"), 77, "`grad_norm`"),
        (("lr=LR", "lr=0.04"), 69, "The learning rate is 0.04, not 0.05."),
    ],
)
def test_a_wrong_record_is_pointed_out(edited, lost, said, change, score, words):
    result = edited(change)
    assert (result.score, lost(result)) == (score, {"records": ("failed",)})
    assert words in said(result)


def test_right_records_from_a_copy_earn_nothing(edited, lost):
    result = edited(
        ("    hidden = ", "    model = __import__('copy').deepcopy(model)\n    hidden = ")
    )
    assert (result.score, lost(result)) == (55, {"records": ("failed",)})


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
    assert "different output layers" in said(result)


def test_a_pre_activation_of_zero_is_not_negative(edited, lost):
    zeroed = "    if state == 'dead':\n        nn.init.zeros_(model[0].weight)\n    return model"
    result = edited(("[-3.0, -3.0, -3.0, -3.0]", "[0.0] * 4"), ("    return model", zeroed))
    assert lost(result) == {"starts": ("failed", "dead-not-dead")}


def test_answers_that_need_no_code_count_without_it(graded):
    assert graded("hw08", files={"solution.py": None}).score == 7.5
