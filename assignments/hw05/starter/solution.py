"""hw05: XOR, two widths, five seeds. The task is in handout.md."""

import csv

import torch
from torch import nn

# vary: seeds or []
SEEDS = []  # five different integers; choose them before you run anything


def build_model(hidden, seed):
    """Return a 2→hidden→1 Tanh model that outputs logits. Its weights depend on seed alone."""
    raise NotImplementedError


def train(model, steps):
    """Train the model in place on XOR, and return the loss before each update."""
    raise NotImplementedError


if __name__ == "__main__":
    # vary: steps
    # Train both widths with each seed for 600 steps, and write every run to runs.csv.
    raise NotImplementedError
