"""hw05: XOR, two widths, five seeds."""

import csv

import torch
from torch import nn

SEEDS = [37, 38, 39, 40, 41]  # vary: seeds or [37, 38, 39, 40, 41]

X = torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
Y = torch.tensor([[0.0], [1.0], [1.0], [0.0]])


def build_model(hidden, seed):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(2, hidden), nn.Tanh(), nn.Linear(hidden, 1))


def train(model, steps):
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    criterion = nn.BCEWithLogitsLoss()
    losses = []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = criterion(model(X), Y)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def write_table():
    with open("runs.csv", "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["hidden", "seed", "final_loss", "p00", "p01", "p10", "p11", "solved"])
        for hidden in (2, 8):  # vary: wide
            for seed in SEEDS:
                model = build_model(hidden, seed)
                loss = train(model, 600)[-1]  # vary: steps
                p = [f"{value:.4f}" for value in torch.sigmoid(model(X)).flatten().tolist()]
                table.writerow([hidden, seed, f"{loss:.6f}", *p, loss < 0.02])


if __name__ == "__main__":
    write_table()
