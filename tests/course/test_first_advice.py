"""The first advice says no more than the submission has shown."""

import pytest

from grader.reports.outline import first_fix

NO_TRAINING = ("    torch.manual_seed(seed)", "    raise NotImplementedError")
OWN_MATRICES = """
import torch
class Net(nn.Module):
    def __init__(self, widths):
        super().__init__()
        self.w = nn.ParameterList(torch.randn(i, o) for i, o in pairwise(widths))
    def forward(self, x):
        return {}
build_mlp = Net
def unused"""


@pytest.fixture
def advice(graded):
    """The mistake and the words of the first thing to fix, after edits to one file."""

    def run(assignment, file, *edits):
        edits = [(file, *edit) for edit in edits]
        fix = first_fix(graded(assignment, edits=edits))
        finding = fix.finding
        call = finding.example.call if finding.example else ""
        return finding.mistake, " ".join(map(str, (finding.message, finding.hint, call)))

    return run


@pytest.mark.parametrize(
    ("assignment", "old", "new", "mistake", "words"),
    [
        ("warmup", "2-8-1: 33", "2-8-1: 32", "bias-not-counted", "if you leave out `b2`"),
        ("warmup", "2-8-1: 33", "2-8-1: 24 + 9 = 32", None, "Redo the arithmetic"),
        ("warmup", "2-2-1: 9", "2-2-1: 8", None, "not right. Count every"),  # two slips give it
        ("hw01", "total: 17", "total: 12", None, "not right. It is the sum"),  # so do two here
        ("hw01", "batched: [1, 2]", "batched: [1, 4]", None, "does have one row"),
        ("hw04", "mix: [1, 1,", "mix: [1, 2,", "certificate-invalid", "some other `mix`"),
        ("hw04", "[0, 0, 1, 1]", "[0, 1, 0, 1]", "certificate-invalid", "or their labels"),
    ],
)
def test_typed_answers(advice, assignment, old, new, mistake, words):
    named, said = advice(assignment, "answers.yaml", (old, new))
    assert named == mistake
    assert words in said


@pytest.mark.parametrize(
    ("assignment", "old", "new", "mistake", "words"),
    [
        ("warmup", "bias, relu=False", "bias, relu=True", None, "outputs after ReLU"),
        ("warmup", '"h": h', '"h": z', None, "negative entries set to 0"),
        ("warmup", '"z": z', '"z": [v + 1 for v in z]', None, "`z` is `W1 x + b1`"),
        ("warmup", "return prediction,", "return h[0],", None, "The cache is right"),
        ("hw01", '"parameters"', '"count"', None, "has the keys"),
        ("hw01", "bias=True", "bias=False", None, "`bias` has one entry"),
        ("hw01", "True):\n    return [", "True, t=[]):\n    t += [", None, "outlives a call"),
        ("hw01", "layers[:-1])", "layers, nn.Linear(widths[-1], 1))", None, "width 1, not 6"),
        ("hw01", "nn.ReLU()", "nn.GELU()", None, "`[[7, 5], [7], [6, 7], [6]]`"),
        ("hw01", "def build_mlp", OWN_MATRICES.format("x @ self.v"), None, "AttributeError"),
        ("hw01", "def build_mlp", OWN_MATRICES.format("x @ self.w[0].T"), "weights-transposed", ""),
        ("hw04", '"fail"', '"failed"', None, "follow this record"),
        ("hw04", ' and evidence["witness_fits"]', "", "failure-taken-as-proof", "model can fit"),
        ("hw04", "(w[0] * x + w[1] - y) ** 2", "y**2", "fixed-gradient-wrong", "does not change"),
        ("hw04", "[entry /", "[(DATA.append((0, 0)) or entry) /", "fixed-gradient-wrong", "same"),
    ],
)
def test_slips_in_code(advice, assignment, old, new, mistake, words):
    edits = [(old, new), *[NO_TRAINING] * (assignment == "warmup")]
    if "t += [" in new:
        edits.append(("    ]\n", "    ]\n    return t\n"))
    named, said = advice(assignment, "solution.py", *edits)
    assert named == mistake
    assert words in said


def test_a_count_that_follows_from_unaccepted_answers_points_at_them(graded):
    answers = "parameters: {layer1: 42, layer2: 48, total: 90}"
    checks = graded("hw01", files={"answers.yaml": answers}).item("parameter-count").checks
    assert "fits your earlier answers" in str(checks[-1].feedback.findings[-1].message)


def test_a_total_of_one_layer_is_not_blamed_on_arithmetic(graded):
    answers = "parameters: {layer1: 42, total: 35 + 7 = 42}"
    checks = graded("hw01", files={"answers.yaml": answers}).item("parameter-count").checks
    assert "sum over the layers" in str(checks[-1].feedback.findings[-1].message)


def test_a_failure_on_another_seed_shows_that_seed(advice):
    _named, said = advice("warmup", "solution.py", ("range(600)", "range(600 * (seed == 2026))"))
    assert "fit_xor(" in said
    assert "2026" not in said


def test_a_seed_may_decide_only_the_second_layer(graded):
    fixed = """model[0].requires_grad_(False)
    model[0].weight[:] = torch.tensor([[3.0, 3.0], [3.0, -3.0]]).repeat(4, 1)
    model[0].bias[:] = torch.linspace(-5, 2, 8)
    optimiser = """
    assert graded("warmup", edits=[("solution.py", "optimiser = ", fixed)]).score == 100


@pytest.mark.parametrize(
    ("assignment", "old", "new", "mistake", "words"),
    [
        ("hw01", "*layers[:-1]", "layers[0], *layers[2:-1]", None, "does have one"),
        ("hw01", "*layers[:-1]", "*layers[::2]", "no-activation", "build_mlp([5, 7, 6])"),
        ("hw01", "widths)\n    ]", "widths)\n    ][::-1]", None, "another layer"),
        ("hw01", "widths)\n    ]", "widths)\n    ][-1:] * 2", None, "needs a new dict"),
        ("warmup", "[1.0], [1.0], [0.0]]", "[1.0], [1.0], [1.0]]", None, "labels `[0, 1, 1, 1]`"),
        ("hw10", "-bias / w", "bias / w", None, "differ by 1 at `x = 3`"),
    ],
)
def test_a_part_that_is_right_is_not_blamed(advice, assignment, old, new, mistake, words):
    named, said = advice(assignment, "solution.py", (old, new))
    assert named == mistake
    assert words in said


def test_relu_before_the_bias(advice):
    early = "[max(v - b, 0) + b for v, b in zip(z, bias)]"
    _, said = advice("warmup", "solution.py", NO_TRAINING, ("[max(v, 0.0) for v in z]", early))
    assert "ReLU comes last" in said


def test_gradients_that_have_changed_places(advice):
    swap = "(w)]\nbuggy_gradient, fixed_gradient = fixed_gradient, summed"
    edits = [("in buggy_gradient(w)]", f"in summed{swap}"), ("def buggy_gradient", "def summed")]
    assert "it is `buggy_gradient` that agrees" in advice("hw04", "solution.py", *edits)[1]


def test_broken_training_comes_before_the_table_that_it_spoils(advice):
    mistake, _words = advice("hw09", "solution.py", ("optimiser.zero_grad()", "pass"))
    assert mistake == "missing-zero-grad"


def test_right_labels_are_not_blamed_for_a_target_that_is_not_xor(advice):
    mistake, words = advice("hw07", "solution.py", ("0.5) != (x2", "0.5) == (x2"))
    assert (mistake, "target(0.0, 0.0)" in words) == (None, True)


FORWARD, LOOP = "loss = criterion(model(X), Y)", "for _ in range(steps):"


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([(FORWARD, "pass"), (LOOP, f"{FORWARD}\n    {LOOP}")], "twice through one forward pass"),
        ([("    return losses", "        return losses")], "be returned after it"),
    ],
)
def test_a_line_on_the_wrong_side_of_the_loop(advice, edits, words):
    assert words in advice("hw05", "solution.py", *edits)[1]
