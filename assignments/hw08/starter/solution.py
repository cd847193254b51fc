"""hw08: dead ReLUs. The task is in handout.md."""

import torch
from torch import nn

X = []  # different inputs, one for each sample
Y = []  # their targets
WITNESS = {"w1": [], "b1": [], "w2": [], "b2": 0}  # units that fit them
LR = 0.05  # your learning rate; keep it at 0.1 or less


def build_model(state):
    # vary: units
    """Return a 1→4→1 ReLU model. The state is "active" or "dead"."""
    raise NotImplementedError


def train(model, steps):
    """Train the model in place. Return a dict of loss, active_fraction and grad_norm per step."""
    raise NotImplementedError


if __name__ == "__main__":
    for state in ("active", "dead"):
        print(state, train(build_model(state), 500)[-1])  # vary: steps
