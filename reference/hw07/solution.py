import csv

import torch
from torch import nn

CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]
INSIDE = [(a, b) for a in (0.1, 0.4, 0.6, 0.9) for b in (0.1, 0.4, 0.6, 0.9)]
OUTSIDE = [(a, b) for a in (-1, -0.3, 1.3, 2) for b in (-1, 0.2, 0.8, 2)]


def target(x1, x2):
    return int((x1 > 0.5) != (x2 > 0.5))


def fit():
    torch.manual_seed(7)
    units = 8  # vary: hidden or 8
    model = nn.Sequential(nn.Linear(2, units), nn.Tanh(), nn.Linear(units, 1))
    x = torch.tensor(CORNERS, dtype=torch.float32)
    y = torch.tensor([[0.0], [1.0], [1.0], [0.0]])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(300):
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(model(x), y).backward()
        optimiser.step()
    return model


def evaluate(logits, labels, splits):
    scores = {}
    for name in dict.fromkeys(splits):
        hits = [(z >= 0) == y for z, y, split in zip(logits, labels, splits) if split == name]
        scores[name] = {"count": len(hits), "accuracy": sum(hits) / len(hits)}
    return scores


if __name__ == "__main__":
    points = CORNERS + INSIDE + OUTSIDE
    labels = [target(*point) for point in points]
    splits = ["train"] * 4 + ["interpolation"] * len(INSIDE) + ["extrapolation"] * len(OUTSIDE)
    with open("samples.csv", "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["x1", "x2", "label", "split"])
        table.writerows((*point, y, split) for point, y, split in zip(points, labels, splits))
    logits = fit()(torch.tensor(points, dtype=torch.float32)).flatten().tolist()
    scores = evaluate(logits, labels, splits)
    print(scores)
