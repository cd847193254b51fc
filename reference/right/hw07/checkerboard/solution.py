import math

import numpy as np
import torch
from torch import nn


def target(x1, x2):
    """A checkerboard whose squares are centred on whole numbers."""
    return float((math.floor(x1 + 0.5) + math.floor(x2 + 0.5)) % 2)


class Product(nn.Module):
    """Logistic regression on x1, x2 and their product."""

    def __init__(self):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(4))

    def forward(self, x):
        a, b = 2 * x.T - 1
        return torch.stack([torch.ones_like(a), a, b, a * b], dim=1) @ self.w[:, None]


def fit():
    model = Product()
    x = torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    y = torch.tensor([[target(*corner)] for corner in x.tolist()])
    for _ in range(100):
        (gradient,) = torch.autograd.grad(nn.BCEWithLogitsLoss()(model(x), y), model.w)
        model.w.data -= 2 * gradient
    return model


def evaluate(logits, labels, splits):
    right, splits = (np.array(logits) >= 0) == np.array(labels), np.array(splits)
    return {
        name: {"accuracy": right[splits == name].mean(), "count": count, "split": name}
        for name, count in zip(*np.unique(splits, return_counts=True))
    }


def split_of(x1, x2):
    if {x1, x2} <= {0, 1}:
        return "train"
    return "interpolation" if 0 <= x1 <= 1 and 0 <= x2 <= 1 else "extrapolation"


if __name__ == "__main__":
    ticks = [-1, 0, 0.25, 0.5, 1, 2]
    rows = [(a, b, target(a, b), split_of(a, b)) for a in ticks for b in ticks]
    with open("samples.csv", "w", encoding="utf-8") as file:
        print("X1, X2, Label, Split", file=file)
        for row in rows:
            print(*row, sep=", ", file=file)
    x1, x2, labels, splits = zip(*rows)
    scores = evaluate(fit()(torch.tensor([x1, x2]).T).flatten().tolist(), labels, splits)
    print(scores)
