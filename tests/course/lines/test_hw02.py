import pytest

NETWORK = "{w1: [1, -2], b1: [0, 1], w2: [1, 1], b2: 0}"
THIRDS = """
network: {w1: [3, 3], b1: [-1, -2], w2: [2, 1], b2: 1}
none: {kind: affine, interval: [0, 1], slope: 9, intercept: -3}
relu: {kind: piecewise-affine, interval: [%s], slope: 6, intercept: -1}
tanh: {kind: smooth-bounded, interval: [%s], value: 4}
saturated_everywhere: false
"""


@pytest.mark.parametrize(
    ("relu", "tanh", "lost"),
    [
        ("1/3, 2/3", "5/3, 9", {}),
        ("0.33, 0.67", "1.666, 9", {}),
        ("0.3, 0.6", "2, 9", {"intervals": ["interval-crosses-kink"]}),
        ("0.331, 0.6", "2, 9", {"intervals": ["interval-crosses-kink"]}),
        ("0.4, 0.6", "1.6, 9", {"intervals": ["interval-not-saturated"]}),
        ("0.6, 0.4", "2, 9", {"intervals": ["interval-reversed"]}),
        ("0.5, 0.5", "2, 9", {"intervals": []}),
        ("0.4, 0.6", "2, inf", {"intervals": []}),
    ],
)
def test_an_end_may_be_a_rounded_kink_and_no_more(graded, losses, relu, tanh, lost):
    assert losses(graded("hw02", files={"answers.yaml": THIRDS % (relu, tanh)})) == lost


@pytest.mark.parametrize(
    "network",
    [
        "{w1: [2, 1], b1: [-2, 3], w2: [1, -3], b2: 4}",  # the handout's
        "{w1: [1, -2], b1: [0, 1], w2: [1, 0], b2: 0}",
        "{w1: [1e100, 1e-40], b1: [1e100, 1e9], w2: [1e100, -1e100], b2: 1e-300}",
    ],
)
def test_an_unusable_network_costs_only_the_intervals(graded, losses, network):
    result = graded("hw02", edits=[("answers.yaml", NETWORK, network)])
    assert list(losses(result)) == ["intervals"]


def test_a_faulty_merge_is_reported_once(graded):
    result = graded("hw02", "wrong/hw02/bias-not-propagated")
    statuses = {item.id: item.status for item in result.items}
    assert (statuses["merge-affine"], statuses["local-affine"]) == ("failed", "blocked")


@pytest.mark.parametrize(
    ("bias", "named"),
    [("W2 @ b1 + b2", "relu-mask-ignored"), ("b2", "bias-not-propagated")],
)
def test_a_wrong_local_bias_is_told_apart(graded, losses, bias, named):
    edit = ("merge_affine(W1, b1, W2 * active, b2)", f"(W2 * active) @ W1, {bias}")
    assert losses(graded("hw02", edits=[("solution.py", *edit)])) == {"local-affine": [named]}


@pytest.mark.parametrize("value", ["None", "(0, 0)", "[[[float('nan')]]] * 2", "(print, 'b')"])
def test_nonsense_earns_nothing(graded, losses, value):
    code = f"merge_affine = local_affine = responsive_interval = lambda *_: {value}"
    result = graded("hw02", files={"solution.py": code})
    assert losses(result) == {"merge-affine": [], "local-affine": [], "responsive-interval": []}
    assert result.score == 35


def test_the_chinese_handouts_words_count(graded, losses):
    answers = THIRDS % ("0.4, 0.6", "2, 9")
    for word, gloss in (("piecewise-affine", "分段仿射"), ("smooth-bounded", "光滑且有界")):
        answers = answers.replace(word, gloss)
    assert losses(graded("hw02", files={"answers.yaml": answers.replace("affine", "仿射")})) == {}
    wrong = answers.replace("affine", "分段仿射")
    assert losses(graded("hw02", files={"answers.yaml": wrong})) == {"kinds": []}


def test_a_wrong_claim_of_saturation_gets_its_own_hint(graded, hints):
    answers = (THIRDS % ("0.4, 0.6", "2, 9")).replace("false", "true")
    (hint,) = hints(graded("hw02", files={"answers.yaml": answers}), "kinds")
    assert "saturated" in hint


@pytest.mark.parametrize("threshold", ["0.25", "-0.25"])
def test_a_unit_switches_at_zero(graded, losses, threshold):
    edit = ("solution.py", "b1 > 0", f"b1 > {threshold}")
    assert list(losses(graded("hw02", edits=[edit]))) == ["local-affine"]


def test_piecewise_linear_is_piecewise_affine(graded, losses):
    edit = ("answers.yaml", "piecewise-affine", "piecewise linear")
    assert losses(graded("hw02", edits=[edit])) == {}


@pytest.mark.parametrize("test", ["W1 @ x >= 0", "W1 @ x - b1 > 0", "W1 @ x + b1 > -0.5"])
def test_a_wrong_mask_is_not_taken_for_no_mask(graded, losses, test):
    result = graded("hw02", edits=[("solution.py", "W1 @ x + b1 > 0", test)])
    assert losses(result) == {"local-affine": []}


def test_reversed_ends_get_no_hint_on_width_or_sign(graded, losses, hints):
    result = graded("hw02", edits=[("solution.py", "reach = ", "reach = -")])
    assert losses(result) == {"responsive-interval": ["interval-reversed"]}
    assert hints(result, "responsive-interval") == []


def test_an_intercept_that_two_slips_give_names_neither(graded, losses):
    # The hidden biases add as much as `b2` does, so dropping either gives the same.
    edits = [("b2: 0", "b2: 1"), ("intercept: 0", "intercept: 1")]
    result = graded("hw02", edits=[("answers.yaml", *edit) for edit in edits])
    assert losses(result) == {"intervals": []}
    assert "`none.intercept` is not right. Write" in str(result.item("intervals").message)


def test_the_handout_lets_a_function_work_in_place(graded, losses):
    edits = [("W2 @ b1 + b2", "b2.add_(W2 @ b1)"), ("W2 * active", "W2.mul_(active)")]
    assert losses(graded("hw02", edits=[("solution.py", *edit) for edit in edits])) == {}


def test_rounding_that_spares_halves_is_noticed(graded):
    edit = ("solution.py", "return W2 @ W1,", "return (W2 @ W1).round(decimals=2),")
    assert graded("hw02", edits=[edit]).item("merge-affine").status == "failed"
