"""The NumPy replay against PyTorch's own layers, losses and optimisers."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional as F

from common.logits import CORNERS, XOR
from grader.checks.experiments.replay import SLOPES, Recipe, loss_of, replay, replay_all
from grader.checks.experiments.training_fault import (
    COMMON,
    LATE,
    RIGHT_UPDATES,
    SUMMED,
    matching_slip,
)
from grader.checks.networks.mlp import Layer, Mlp

QUICK = settings(max_examples=60, deadline=None, derandomize=True, database=None)
ADAM = Recipe(CORNERS, XOR, "bce", "adam", 0.05)
seeds = st.integers(0, 2**32)


def random_mlp(rng, inputs, width, activation="tanh", last="none", biases=(True, True)):
    shapes = [(width, inputs), (1, width)]
    layers = [
        Layer(rng.normal(0, 0.7, shape), rng.normal(0, 0.7, shape[0]) if bias else None)
        for shape, bias in zip(shapes, biases, strict=True)
    ]
    return Mlp(layers, activation, last)


def train_in_torch(mlp, recipe, steps):
    layers = [
        [None if part is None else torch.tensor(part, requires_grad=True) for part in parts]
        for parts in ((layer.weight, layer.bias) for layer in mlp.layers)
    ]
    hidden, output = ([part for part in layer if part is not None] for layer in layers)
    kind = torch.optim.Adam if recipe.optimiser == "adam" else torch.optim.SGD
    optimiser = kind(hidden + output, lr=recipe.rate)
    criterion = F.binary_cross_entropy_with_logits if recipe.loss == "bce" else F.mse_loss
    between, last = (
        getattr(F, name, torch.clone) for name in (mlp.activation, mlp.output_activation)
    )
    records = []
    for _ in range(steps):
        if not recipe.accumulates:
            optimiser.zero_grad()
        z = F.linear(torch.tensor(recipe.x), *layers[0])
        out = last(F.linear(between(z), *layers[1]))
        out = out.sigmoid() if recipe.squashed else out
        y = torch.tensor(recipe.y[:, None])
        reduction = "sum" if recipe.summed else "mean"
        loss = criterion(out, y, reduction=reduction)
        loss.backward()
        norm = torch.cat([part.grad.flatten() for part in hidden]).norm()
        records.append([loss.item(), (z > 0).double().mean().item(), norm.item()])
        optimiser.step()
    return np.array(records), torch.cat([part.detach().flatten() for part in hidden + output])


@QUICK
@given(
    seeds,
    st.sampled_from(sorted(SLOPES)),
    st.sampled_from(["none", "sigmoid", "tanh"]),
    st.tuples(st.booleans(), st.booleans()),
    st.tuples(st.sampled_from(["bce", "mse"]), st.sampled_from(["adam", "sgd"])),
    st.lists(st.booleans(), min_size=3, max_size=3),
)
def test_replay_is_what_torch_does(seed, activation, last, biases, method, slips):
    rng = np.random.default_rng(seed)
    inputs, width, batch = rng.integers(1, [4, 7, 7])
    mlp = random_mlp(rng, inputs, width, activation, last, biases)
    x, y = rng.normal(size=(batch, inputs)), rng.integers(0, 2, batch).astype(float)
    recipe = Recipe(x, y, *method, 0.002, *slips)
    records, weights = train_in_torch(mlp, recipe, 6)
    run = replay(mlp, recipe, 6)
    assert pytest.approx(records, rel=1e-6, abs=1e-9) == np.array([*run.records.values()]).T
    assert run.end.flat == pytest.approx(weights.numpy(), rel=1e-6, abs=1e-8)
    assert loss_of(mlp, recipe) == pytest.approx(records[0, 0])


@QUICK
@given(seeds, st.sampled_from(sorted(SLOPES)))
def test_a_run_is_the_same_beside_wider_ones(seed, activation):
    rng = np.random.default_rng(seed)
    starts = [random_mlp(rng, 2, width, activation) for width in (2, 8, 1)]
    for start, run in zip(starts, replay_all(starts, ADAM, 10), strict=True):
        alone = replay(start, ADAM, 10)
        assert run.end.flat == pytest.approx(alone.end.flat, abs=1e-6)
        for name, figures in alone.records.items():
            assert run.records[name] == pytest.approx(figures, abs=1e-6)


def slip_of(start, wrong, right=ADAM):
    return matching_slip(replay(start, wrong, 8), replay(start, wrong, 1).end, right, [])


@QUICK
@given(seeds, st.sampled_from([RIGHT_UPDATES, LATE, SUMMED, *COMMON]))
def test_slips_are_told_apart(seed, slip):
    start = random_mlp(np.random.default_rng(seed), 2, 3)
    assert slip_of(start, replace(ADAM, **slip.changes)) is slip


@QUICK
@given(seeds, st.sampled_from([0.001, 0.01, 0.1]))
def test_a_rate_is_measured(seed, rate):
    start = random_mlp(np.random.default_rng(seed), 2, 3)
    slip = slip_of(start, replace(ADAM, rate=rate))
    assert (slip.mistake, slip.changes["rate"]) == ("wrong-learning-rate", rate)


def test_training_on_other_inputs_is_no_known_slip():
    start = random_mlp(np.random.default_rng(0), 2, 3)
    assert slip_of(start, replace(ADAM, x=2 * CORNERS - 1)) is None


def test_late_losses_are_those_of_the_next_step():
    start = random_mlp(np.random.default_rng(0), 2, 3)
    late = replay(start, replace(ADAM, late=True), 5)
    assert late.losses == pytest.approx(replay(start, ADAM, 6).losses[1:])
