import csv
from itertools import pairwise

import torch
from torch import nn


def make_data():
    """A disc and a ring around it have label 1, and the gap between them has label 0."""
    x = torch.rand(448, 2, generator=torch.Generator().manual_seed(0)) * 4 - 2
    y = ((x.norm(dim=1) - 1.3).abs() > 0.45).float()
    size = 192  # vary: train_size or 192
    return {
        "train": (x[:size], y[:size]),
        "val": (x[size:320], y[size:320]),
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


if __name__ == "__main__":
    data = make_data()
    (x_val, y_val), (x_test, y_test) = data["val"], data["test"]
    with open("runs.csv", "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["config", "seed", "val_loss", "test_accuracy"])
        for config, widths in {"wide": [2, 27, 1], "deep": [2, 6, 6, 6, 1]}.items():
            for seed in [0, 1, 2]:
                model = run(widths, seed, 200)
                loss = nn.functional.binary_cross_entropy_with_logits(model(x_val)[:, 0], y_val)
                accuracy = ((model(x_test)[:, 0] >= 0) == y_test).float().mean()
                table.writerow([config, seed, f"{loss:.4f}", f"{accuracy:.4f}"])
