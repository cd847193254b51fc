"""The gradient check of hw04, on generated losses whose true gradient float64 autograd knows."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hw04.hidden_slopes import is_confirmed, measure, tolerance


def generated(seed):
    """A loss of two weights, and a point, each at any of many scales."""
    rng = np.random.default_rng(seed)

    def sizes(lowest, highest, count=None):
        return rng.choice([-1, 1], count) * 10 ** rng.uniform(lowest, highest, count)

    w0, x = sizes(-2, 3, 2), rng.normal(size=6) * sizes(-1, 2)
    y = rng.normal(size=6) * sizes(-1, 4) + rng.integers(2) * (w0[0] * x + w0[1])
    a, b, c = map(float, (sizes(-2, 3), sizes(-1, 2), sizes(-1, 7)))

    def squares(w):
        return ((w[0] * w.new_tensor(x) + w[1] - w.new_tensor(y)) ** 2).mean()

    losses = [
        squares,
        lambda w: squares(w).double() / 3 + 0.1 * (w.double() ** 2).sum(),
        lambda w: a * w[0] ** 2 + torch.sin(b * w[1]),
        lambda w: c + a * torch.tanh(b * w[0]) + w[1] ** 3,
        lambda w: ((a * torch.tanh(w[0] * w.new_tensor(x) + w[1]) - w.new_tensor(y)) ** 2).sum(),
        lambda w: torch.nn.functional.softplus(w[0] * w.new_tensor(x) + w[1]).mean(),
        lambda w: (w[0] * w[1] - c) ** 2,
    ]
    return losses[seed % len(losses)], w0, rng.integers(2)


def sections(seed, dtype):
    function, w0, index = generated(seed)

    def moved(step):
        return torch.tensor(w0 + step * np.eye(2)[index], dtype=dtype)

    def gradient(step):
        w = moved(step).requires_grad_()
        return torch.autograd.grad(function(w), w)[0][index].item()

    return lambda step: function(moved(step)).item(), gradient


def passes(loss, gradient):
    claim = gradient(0)
    return is_confirmed(loss, claim) or measure(loss, gradient, claim).allows(claim)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@settings(derandomize=True, deadline=None, max_examples=150)
@given(seed=st.integers(0, 10**6))
def test_autograd_passes_and_a_precise_slope_is_true(dtype, seed):
    loss, gradient = sections(seed, dtype)
    slope, true = measure(loss, gradient, gradient(0)), sections(seed, torch.float64)[1](0)
    assert slope.allows(gradient(0))
    assert not slope.is_precise or abs(slope.value - true) <= tolerance(true)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(seed=st.integers(0, 10**6), off=st.sampled_from([-300, -50, 3, 100]))
def test_a_wrong_gradient_is_caught_in_float64(seed, off):
    loss, gradient = sections(seed, torch.float64)
    shift = off * tolerance(gradient(0))
    # A large loss that barely moves looks just like a float32 one.
    is_hidden = abs(loss(0)) > (1e3 if abs(gradient(0)) < 1e-6 else 1e11)
    assert is_hidden or not passes(loss, lambda step: gradient(step) + shift)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(seed=st.integers(0, 10**6))
def test_a_doubled_gradient_is_caught_in_float32_unless_rounding_hides_it(seed):
    loss, gradient = sections(seed, torch.float32)
    is_hidden = abs(gradient(0)) < max(0.05, 1e-3 * abs(loss(0)))
    assert is_hidden or not passes(loss, lambda step: 2 * gradient(step))
