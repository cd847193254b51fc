"""Reads a student's MLP as plain arrays, however its layers are named, and judges or draws it."""

from grader.checks.networks.architecture import expect_architecture
from grader.checks.networks.mlp import (
    ACTIVATIONS,
    Layer,
    Mlp,
    find_wiring,
    read_mlp,
    sigmoid,
    values_of,
)
from grader.checks.networks.regions import class_points, logits_of, plane, regions_plot
from grader.checks.networks.shallow import Network, expect_repeatable, pre_activations, same_weights
from grader.checks.networks.starts import expect_random_start

__all__ = [
    "ACTIVATIONS",
    "Layer",
    "Mlp",
    "Network",
    "class_points",
    "expect_architecture",
    "expect_random_start",
    "expect_repeatable",
    "find_wiring",
    "logits_of",
    "plane",
    "pre_activations",
    "read_mlp",
    "regions_plot",
    "same_weights",
    "sigmoid",
    "values_of",
]
