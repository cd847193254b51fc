import pytest

LAYER = "nn.Linear(n_in, n_out)"


def test_lazy_layers_are_right(graded):
    assert graded("hw01", edits=[("solution.py", LAYER, "nn.LazyLinear(n_out)")]).score == 100


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (LAYER, "nn.Linear(n_in, n_out, bias=False)", "has no bias"),
        ("nn.ReLU()", "nn.Tanh()", "uses `tanh` between its layers"),
        ("*layers[:-1]", "*layers[:-1], nn.Flatten(0)", "should have shape"),
    ],
)
def test_other_faults_in_the_model_name_no_mistake(graded, old, new, message):
    result = graded("hw01", edits=[("solution.py", old, new)])
    assert (result.score, result.mistakes) == (80, {})
    assert message in str(result.item("build-mlp").message)


def test_a_wrong_shape_is_charged_once(graded):
    slips = [("W1: [4, 2]", "W1: [4, 3]"), ("layer1: 12", "layer1: 16"), (": 17", ": 21")]
    result = graded("hw01", edits=[("answers.yaml", old, new) for old, new in slips])
    assert [item.id for item in result.items if item.status != "passed"] == ["shapes"]
    assert "fits your shapes" in str(result.item("parameter-count").checks[1].feedback.notes[0])


def test_a_model_that_needs_gradients_to_run_is_right(graded):
    watched = """
class Watched(nn.ReLU):
    def forward(self, z):
        z.retain_grad()
        return super().forward(z)
def build_mlp"""
    edits = [("solution.py", "nn.ReLU()", "Watched()"), ("solution.py", "def build_mlp", watched)]
    assert graded("hw01", edits=edits).score == 100
