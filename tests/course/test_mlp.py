"""`find_wiring` on real modules of any depth, however their layers are written."""

import random
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.checks.networks.mlp import MOST_ARRANGEMENTS, find_wiring
from grader.checks.verdicts import CheckFailure
from grader.sandbox.inside import models

FUNCTIONS = {"none": lambda z: z, "relu": torch.relu, "tanh": torch.tanh, "sigmoid": torch.sigmoid}
FUNCTIONS["softmax"] = lambda z: z.softmax(dim=1)
STYLES = {  # whether the weight is stored as [in, out], and how it is used
    "linear": (False, torch.nn.functional.linear),
    "matmul": (True, lambda x, weight, bias: x @ weight + bias),
    "addmm": (True, lambda x, weight, bias: torch.addmm(bias, x, weight)),
}
QUICK = settings(max_examples=40, derandomize=True, deadline=None)
HIDDEN = st.lists(st.sampled_from([1, 2, 2, 3, 6, 6, 6, 40]), min_size=1, max_size=20)


class Net(torch.nn.Module):
    def __init__(self, widths, styles, functions):
        super().__init__()
        self.styles, self.functions = [STYLES[name] for name in styles], functions
        self.biases = torch.nn.ParameterList(torch.randn(out) for out in widths[1:])
        self.weights = torch.nn.ParameterList(
            torch.randn(pair if flipped else pair[::-1])
            for pair, (flipped, _use) in zip(pairwise(widths), self.styles, strict=True)
        )

    def forward(self, x):
        for index, (_flipped, use) in enumerate(self.styles):
            x = FUNCTIONS[self.functions[index]](use(x, self.weights[index], self.biases[index]))
        return x


class Local:
    """Runs a module as the student process does, and counts the runs."""

    where = None

    def __init__(self, module):
        self.module, self.runs = module, 0
        self.values = [value.detach().double().numpy() for value in module.parameters()]

    def outputs(self, x, values):
        self.runs += 1
        stand_ins = [torch.tensor(value) for value in values]
        return models.outputs(self.module, torch.tensor(x), stand_ins).double().numpy()

    def order_of_use(self, x):
        return models.order_of_use(self.module, torch.tensor(x))

    def sharing_memory(self):
        return models.sharing_memory(self.module)

    def read(self):
        return find_wiring(self, self.values, 2, "relu").read(self.values)


@QUICK
@given(HIDDEN, st.integers(0, 1000))
@example([6] * 20, 0)
@example([1] * 20, 0)
@example([2] * 20, 0)
def test_any_mixture_of_styles_is_read_at_any_depth(hidden, seed):
    torch.manual_seed(seed)
    widths = [2, *hidden, 1]
    styles = random.Random(seed).choices(list(STYLES), k=len(hidden) + 1)
    model = Local(Net(widths, styles, ["relu"] * len(hidden) + ["none"]))
    mlp = model.read()
    assert (mlp.widths, mlp.activation, mlp.output_activation) == (widths, "relu", "none")
    for layer, weight, style in zip(mlp.layers, model.module.weights, styles, strict=True):
        assert np.array_equal(layer.weight, (weight.T if STYLES[style][0] else weight).detach())
    assert model.runs <= 2 * MOST_ARRANGEMENTS + 4 * len(widths)


@QUICK
@given(HIDDEN, st.sampled_from([("tanh", "none"), ("relu", "relu"), ("relu", "sigmoid")]))
@example([6], ("relu", "softmax"))
@example([6] * 20, ("sigmoid", "none"))
@example([6] * 20, ("none", "none"))
def test_a_wrong_activation_is_named_at_any_depth(hidden, names):
    functions = [names[0]] * len(hidden) + [names[1]]
    mlp = Local(Net([2, *hidden, 1], ["linear"] * len(functions), functions)).read()
    assert (mlp.activation, mlp.output_activation) == names


@pytest.mark.parametrize("width", [1, 6])
@pytest.mark.parametrize("place", [0, 10, 19])
def test_one_odd_layer_in_twenty_is_noticed_without_a_long_search(width, place):
    functions = ["tanh" if index == place else "relu" for index in range(20)] + ["none"]
    model = Local(Net([2, *[width] * 20, 1], ["linear"] * 21, functions))
    with pytest.raises(CheckFailure):
        model.read()
    assert model.runs <= 8 * MOST_ARRANGEMENTS
