import math

import torch
from torch import nn


def make_data():
    """Two spirals, as plain lists."""
    points, labels = [], []
    for index in range(300):
        radius, label = 0.2 + index / 150, index % 2
        angle = 4 * radius + math.pi * label
        points.append((radius * math.cos(angle), radius * math.sin(angle)))
        labels.append(label == 1)
    return {name: (points[i::3], labels[i::3]) for i, name in enumerate(["train", "val", "test"])}


def cost(widths):
    shapes = torch.tensor([widths[:-1], widths[1:]])
    return {"macs": shapes.prod(0).sum(), "parameters": ((shapes[0] + 1) * shapes[1]).sum()}


class Net(nn.Module):
    def __init__(self, widths, generator):
        super().__init__()
        self.weights = nn.ParameterList(
            torch.randn(a, b, generator=generator) * (2 / a) ** 0.5
            for a, b in zip(widths, widths[1:])
        )
        self.biases = nn.ParameterList(torch.zeros(b) for b in widths[1:])

    def forward(self, x):
        for weight, bias in zip(self.weights, self.biases):
            z = x @ weight + bias
            x = z.clamp(min=0)
        return z.flatten()


def logits_and_labels(model, split):
    x, y = make_data()[split]
    return model(torch.tensor(x)), torch.tensor(y).float()


def run(widths, seed, steps):
    model = Net(widths, torch.Generator().manual_seed(seed))
    optimiser = torch.optim.RMSprop(model.parameters(), lr=0.005)
    for _ in range(steps):
        model.zero_grad()
        nn.BCEWithLogitsLoss()(*logits_and_labels(model, "train")).backward()
        optimiser.step()
    return model


if __name__ == "__main__":
    lines = ["config,seed,val_loss,test_accuracy"]
    for config, widths in [("deep", [2, 6, 6, 6, 6, 6, 6, 1]), ("wide", [2, 54, 1])]:
        for seed in range(1, 6):
            model = run(widths, seed, 50)
            loss = nn.BCEWithLogitsLoss()(*logits_and_labels(model, "val"))
            logits, labels = logits_and_labels(model, "test")
            lines.append(f"{config},{seed},{loss:.3f},{((logits >= 0) == labels).sum() / 100:.2f}")
    with open("runs.csv", "w", encoding="utf-8") as file:
        print(*lines, sep="\n", file=file)
