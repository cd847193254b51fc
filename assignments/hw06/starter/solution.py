"""hw06: three initialisations. The task is in handout.md."""

import csv

import torch
from torch import nn

SEED = 0  # vary: seed or 0

# The fixed batch.
X = torch.tensor([[1, 0.5], [-0.5, 1], [-1, -1.5], [1.5, -1], [0.5, 2], [-2, 0.5]])  # vary: x
Y = torch.tensor([[1.0], [0.0], [1.0], [0.0], [1.0], [1.0]])  # vary: floats(y)


def build_model(scheme, seed):
    """Return a 2→4→1 Tanh model. The scheme is "zeros", "random" or "large"."""
    raise NotImplementedError


def probe(model, x, y):
    """Return a dict of hidden, grad_weight, grad_bias and loss. Change no weight."""
    raise NotImplementedError


def train(model, x, y, steps):
    """Train the model in place, with plain SGD at rate 0.1."""
    raise NotImplementedError


if __name__ == "__main__":
    # Probe each scheme's untrained model on the fixed batch, and write observations.csv.
    raise NotImplementedError
