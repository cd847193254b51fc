"""Bare float64 parameters, a loss written out in full, and gradients cleared one by one."""

import numpy as np
import torch

SEEDS = (11, 22, 33, 44, 55)  # vary: tuple(seeds or (11, 22, 33, 44, 55))

POINTS = torch.tensor([[1, 1], [1, 0], [0, 1], [0, 0]], dtype=torch.float64)
LABELS = (POINTS[:, 0] != POINTS[:, 1]).double()


class Xor(torch.nn.Module):
    def __init__(self, hidden, rng):
        super().__init__()
        self.c = torch.nn.Parameter(torch.tensor(0.0, dtype=torch.float64))
        self.v = torch.nn.Parameter(torch.from_numpy(rng.normal(0, 1, hidden)))
        self.W = torch.nn.Parameter(torch.from_numpy(rng.normal(0, 3, (2, hidden))))
        self.b = torch.nn.Parameter(torch.from_numpy(rng.normal(0, 1, hidden)))

    def forward(self, x):
        return torch.tanh(x @ self.W + self.b) @ self.v + self.c


def build_model(hidden, seed):
    return Xor(hidden, np.random.default_rng(seed))


def cross_entropy(z):
    return (z.clamp(min=0) - z * LABELS + torch.log1p(torch.exp(-z.abs()))).mean()


def train(model, steps):
    adam = torch.optim.Adam(model.parameters(), 0.05)
    curve = np.empty(steps)
    for step in range(steps):
        loss = cross_entropy(model(POINTS))
        curve[step] = loss.item()
        loss.backward()
        adam.step()
        for parameter in model.parameters():
            parameter.grad.zero_()
    return curve


if __name__ == "__main__":
    lines = ["seed,hidden,solved,final_loss,p11,p10,p01,p00"]
    for seed in SEEDS:
        for hidden in (8, 2):  # vary: wide
            model = build_model(hidden, seed)
            train(model, 600)  # vary: steps
            logits = model(POINTS).detach()
            loss = cross_entropy(logits).item()
            p = ",".join(f"{value:.2f}" for value in logits.sigmoid())
            lines.append(f"{seed},{hidden},{'yes' if loss < 0.02 else 'no'},{loss:.2e},{p}")
    with open("runs.csv", "w", encoding="utf-8") as file:
        print(*lines, sep="\n", file=file)
