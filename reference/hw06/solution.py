"""hw06: three initialisations."""

import csv

import torch
from torch import nn
from torch.nn import functional as F

SEED = 7  # vary: seed or 7

X = torch.tensor([[1, 0.5], [-0.5, 1], [-1, -1.5], [1.5, -1], [0.5, 2], [-2, 0.5]])  # vary: x
Y = torch.tensor([[1.0], [0.0], [1.0], [0.0], [1.0], [1.0]])  # vary: floats(y)
DEVIATIONS = {"zeros": 0, "random": 0.5, "large": 20}  # vary: small, large


def build_model(scheme, seed):
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Linear(2, 4), nn.Tanh(), nn.Linear(4, 1))
    nn.init.normal_(model[0].weight, std=DEVIATIONS[scheme])
    nn.init.zeros_(model[0].bias)
    nn.init.constant_(model[2].weight, 0.5)
    nn.init.zeros_(model[2].bias)
    return model


def probe(model, x, y):
    model.zero_grad()
    loss = F.binary_cross_entropy_with_logits(model(x), y)
    loss.backward()
    return {
        "hidden": torch.tanh(model[0](x)).detach(),
        "grad_weight": model[0].weight.grad.clone(),
        "grad_bias": model[0].bias.grad.clone(),
        "loss": loss.item(),
    }


def train(model, x, y, steps):
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(model(x), y).backward()
        optimiser.step()


def write_table():
    with open("observations.csv", "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["scheme", "unit", "mean_abs_output", "saturated_fraction", "grad_norm"])
        for scheme in DEVIATIONS:
            found = probe(build_model(scheme, SEED), X, Y)
            for unit in range(4):
                size = found["hidden"][:, unit].abs()
                saturated = (size > 0.99).float().mean()
                figures = [size.mean(), saturated, found["grad_weight"][unit].norm()]
                table.writerow([scheme, unit, *(f"{figure:.4f}" for figure in figures)])


if __name__ == "__main__":
    write_table()
