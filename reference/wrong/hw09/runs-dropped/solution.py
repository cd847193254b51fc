from itertools import pairwise

import torch
from torch import nn


def make_data():
    """A disc and a ring around it have label 1, and the gap between them has label 0."""
    x = torch.rand(448, 2, generator=torch.Generator().manual_seed(0)) * 4 - 2
    y = ((x.norm(dim=1) - 1.3).abs() > 0.45).float()
    return {
        "train": (x[:192], y[:192]),
        "val": (x[192:320], y[192:320]),
        "test": (x[320:], y[320:]),
    }


def cost(widths):
    weights = sum(a * b for a, b in pairwise(widths))
    biases = sum(widths[1:])
    return {"parameters": weights + biases, "macs": weights}


def run(widths, seed, steps):
    x, y = make_data()["train"]
    torch.manual_seed(seed)
    layers = [part for a, b in pairwise(widths) for part in (nn.Linear(a, b), nn.ReLU())]
    model = nn.Sequential(*layers[:-1])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(steps):
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(model(x)[:, 0], y).backward()
        optimiser.step()
    return model
