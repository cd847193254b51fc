"""Bare float64 parameters from NumPy, `autograd.grad`, and updates without an optimiser."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

SEED = 2026  # vary: seed or 2026


class Net(torch.nn.Module):
    def __init__(self, weight):
        super().__init__()
        self.v = torch.nn.Parameter(torch.full((4,), 0.5, dtype=torch.float64))
        self.c = torch.nn.Parameter(torch.zeros((), dtype=torch.float64))
        self.W = torch.nn.Parameter(torch.from_numpy(weight))  # [in, out]
        self.b = torch.nn.Parameter(torch.zeros(4, dtype=torch.float64))

    def hidden(self, x):
        return (x @ self.W + self.b).tanh()

    def forward(self, x):
        return self.hidden(x) @ self.v + self.c


def build_model(scheme, seed):
    scale = {"zeros": 0, "random": 0.5, "large": 20}[scheme]  # vary: small, large
    return Net(scale * np.random.default_rng(seed).standard_normal((2, 4)))


def probe(model, x, y):
    loss = binary_cross_entropy_with_logits(model(x), y[:, 0])
    weight, bias = torch.autograd.grad(loss, [model.W, model.b])
    return dict(
        hidden=model.hidden(x).tolist(), grad_weight=weight.T.numpy(), grad_bias=bias, loss=loss
    )


def train(model, x, y, steps):
    for _ in range(steps):
        binary_cross_entropy_with_logits(model(x), y[:, 0]).backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= 0.1 * parameter.grad
                parameter.grad.zero_()
    return model


if __name__ == "__main__":
    # vary: x, y, f"/{len(x)}"
    x = torch.tensor([[1, 0.5], [-0.5, 1], [-1, -1.5], [1.5, -1], [0.5, 2], [-2, 0.5]]).double()
    y = torch.tensor([[1], [0], [1], [0], [1], [1]]).double()
    with open("observations.csv", "w", encoding="utf-8") as file:
        print("unit,scheme,grad_norm,mean_abs_output,saturated_fraction", file=file)
        for unit in range(4):
            for scheme in ("large", "random", "zeros"):
                found = probe(build_model(scheme, SEED), x, y)
                size = np.abs(found["hidden"])[:, unit]
                norm = np.hypot(*found["grad_weight"][unit])
                print(
                    f"{unit},{scheme},{norm:.2e},{size.mean():.3f},{sum(size > 0.99)}/6", file=file
                )
