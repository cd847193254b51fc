import pytest

LAYER = "nn.Linear(n_in, n_out)"


def test_lazy_layers_are_right(graded):
    assert graded("hw01", edits=[("solution.py", LAYER, "nn.LazyLinear(n_out)")]).score == 100


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (LAYER, "nn.Linear(n_in, n_out, bias=False)", "adds no bias"),
        ("nn.ReLU()", "nn.ReLU6()", "On large inputs"),
        ("nn.ReLU()", "nn.Tanh()", "uses `tanh` between its layers"),
        ("*layers[:-1]", "nn.ReLU(), *layers[:-1]", "every negative input as 0"),
        ("nn.ReLU()", "nn.GELU()", "does not act as a stack"),
        ("*layers[:-1]", "*layers[:-2]", "has width 7, not 6"),
        ("*layers[:-1]", "*layers[:-1], nn.Flatten(0)", "should have shape"),
    ],
)
def test_other_faults_in_the_model_name_no_mistake(graded, old, new, message):
    result = graded("hw01", edits=[("solution.py", old, new)])
    assert (result.score, result.mistakes) == (80, {})
    assert message in str(result.item("build-mlp").message)


def test_a_bare_number_for_a_shape_is_accepted_with_a_note(graded):
    result = graded("hw01", edits=[("solution.py", "(n_out,)", "(n_out)")])
    assert result.score == 100
    assert "a tuple is `(7,)`" in str(result.item("layer-table").checks[0].feedback.notes[0])


def test_a_wrong_shape_is_charged_once(graded):
    slips = [("W1: [4, 2]", "W1: [4, 3]"), ("layer1: 12", "layer1: 16"), (": 17", ": 21")]
    result = graded("hw01", edits=[("answers.yaml", old, new) for old, new in slips])
    assert [item.id for item in result.items if item.status != "passed"] == ["shapes"]
    assert "your `shapes`" in str(result.item("parameter-count").checks[1].feedback.notes[0])


def test_a_model_that_needs_gradients_to_run_is_right(graded):
    watched = """
class Watched(nn.ReLU):
    def forward(self, z):
        z.retain_grad()
        return super().forward(z)
def build_mlp"""
    edits = [("solution.py", "nn.ReLU()", "Watched()"), ("solution.py", "def build_mlp", watched)]
    assert graded("hw01", edits=edits).score == 100


PACKED = """
import torch
class Net(nn.Module):
    def __init__(self, widths):
        super().__init__()
        self.sizes = list(pairwise(widths))
        self.own = {own}
    def forward(self, x):
        start = 0
        for k, (i, o) in enumerate(self.sizes):
            end = start + o * i
            x = {layer}
            start = end + o
            if k < len(self.sizes) - {linear}:
                x = x.relu()
        return x
build_mlp = Net
def unused"""


@pytest.mark.parametrize(
    ("own", "layer"),
    [
        (
            "nn.ParameterList(torch.randn(i + 1, o) for i, o in self.sizes)",
            "torch.cat([torch.ones(len(x), 1), x], 1) @ self.own[k]",
        ),
        (
            "nn.Parameter(torch.zeros(sum(o * i + o for i, o in self.sizes)))",
            "x @ self.own[start:end].view(o, i).T + self.own[end : end + o]",
        ),
        (
            "nn.ModuleList(nn.ModuleList(map(nn.Linear, [i] * o, [1] * o)) for i, o in self.sizes)",
            "torch.cat([unit(x) for unit in self.own[k]], 1)",
        ),
    ],
)
def test_weights_and_biases_may_be_packed_in_any_way(graded, own, layer):
    for linear, score, named in ((1, 100, []), (0, 80, ["activation-on-output"])):
        code = PACKED.format(own=own, layer=layer, linear=linear)
        result = graded("hw01", edits=[("solution.py", "def build_mlp", code)])
        assert (result.score, list(result.mistakes)) == (score, named)


def test_the_worked_example_is_no_slip(graded):
    copied = """
shapes: {X: [10, 5], W1: [7, 5], b1: [7], Z1: [10, 7], H: [10, 7], W2: [6, 7], b2: [6], Y: [10, 6]}
parameters: {layer1: 42, layer2: 48, total: 90}
single_sample: {alone: [5], batched: [1, 5], hidden: [1, 7], output: [1, 6]}
batch_axis: 0
total_with_batch_300: 90
"""
    assert graded("hw01", files={"answers.yaml": copied, "solution.py": None}).score == 2.5


def test_the_last_layer_is_not_known_by_its_width(graded):
    by_width = "nn.ReLU() if n_out != widths[-1] else nn.Identity()"
    result = graded("hw01", edits=[("solution.py", "nn.ReLU()", by_width)])
    assert result.score < 100
    assert result.mistakes == {}
    (finding,) = result.item("build-mlp").checks[-1].feedback.findings
    assert finding.example.call.startswith("build_mlp([")
    assert "by its position" in str(finding.hint)


@pytest.mark.parametrize(
    ("output", "advice"),
    [
        ("super().forward(x).squeeze(-1)", "keeps both axes"),
        ("nn.Linear(x.shape[1], self[-1].out_features)(x)", "created inside"),
    ],
)
def test_a_fault_in_forward_gets_its_own_hint(graded, output, advice):
    net = f"class Net(nn.Sequential):\n    def forward(self, x):\n        return {output}\n"
    edits = [("nn.Sequential(*", "Net(*"), ("def build_mlp", f"{net}def build_mlp")]
    result = graded("hw01", edits=[("solution.py", old, new) for old, new in edits])
    findings = [f for check in result.item("build-mlp").checks for f in check.feedback.findings]
    assert advice in str(findings[0].hint)


@pytest.mark.parametrize(("count", "owner"), [(9, "the whole layer"), (10, "each input")])
def test_miscounted_biases_are_named(graded, count, owner):
    result = graded("hw01", edits=[("answers.yaml", "layer1: 12", f"layer1: {count}")])
    assert f"one bias for {owner}" in str(result.item("parameter-count").message)


@pytest.mark.parametrize(("key", "item"), [("alone: [2", "batch-axis"), ("b1: [4", "shapes")])
def test_a_column_is_told_that_a_vector_has_one_axis(graded, key, item):
    result = graded("hw01", edits=[("answers.yaml", key, f"{key}, 1")])
    assert "a single axis" in str(result.item(item).message)


@pytest.mark.parametrize(
    ("has_relu", "bare"), [("not layers", ": 2"), ("len(layers) != 4", ": 3.")]
)
def test_a_relu_that_only_deep_networks_lack_is_placed(graded, has_relu, bare):
    edit = ("solution.py", "nn.ReLU()", f"nn.ReLU() if {has_relu} else nn.Identity()")
    assert f"counting from 1{bare}" in str(graded("hw01", edits=[edit]).item("build-mlp").message)


def test_a_misread_width_is_set_beside_the_handout(graded):
    result = graded("hw01", edits=[("answers.yaml", "W1: [4, 2]", "W1: [7, 2]")])
    assert "no size 7: a batch of 3 goes through 2→4→1" in str(result.item("shapes").message)


def test_parameters_that_share_memory_are_named(graded):
    tied = "    if len(layers) == 4:\n        layers[2].bias.data = layers[0].bias.data[:n_out]\n"
    result = graded("hw01", edits=[("solution.py", "    return nn.", tied + "    return nn.")])
    assert "`0.bias` and `2.bias` share memory" in str(result.item("build-mlp").message)
