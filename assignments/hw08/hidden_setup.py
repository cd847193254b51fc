"""What the data and the two starts must be for the experiment to show anything."""

import numpy as np

from grader.checks import Array, _, fail
from grader.checks.networks import Network, pre_activations

LEAST_LINE_ERROR = 0.01


def expect_bent(x: Array, y: Array) -> None:
    across, up = x.ravel() - x.mean(), y - y.mean()
    across /= abs(across).max() or 1
    error = np.mean((up - across * (across @ up) / (across @ across or 1)) ** 2)
    if error < LEAST_LINE_ERROR - 1e-9:
        message = _(
            "The best straight line fits your samples with an MSE of {error}, which is under 0.01.",
            error=f"{error:.3g}" if error > 1e-12 else "0",
        )
        fail(message, mistake="target-is-affine")


def expect_active(network: Network, x: Array) -> None:
    highest = pre_activations(network.start, x).max(axis=0)
    if (highest <= 0).any():
        message = _(
            "Unit {unit} of the active start never fires: its highest pre-activation is {z}.",
            unit=int(highest.argmin()),
            z=f"{highest.min():.4g}",
        )
        fail(message, at=network.model, mistake="active-not-active")


def expect_dead(network: Network, x: Array) -> None:
    z = pre_activations(network.start, x)
    if (z >= 0).any():
        sample, unit = np.unravel_index(z.argmax(), z.shape)
        message = _(
            "Unit {unit} of the dead start has pre-activation {z} at x = {x}, not below 0.",
            unit=int(unit),
            z=f"{z.max():.4g}",
            x=f"{x[sample, 0]:.4g}",
        )
        fail(message, at=network.model, mistake="dead-not-dead")
