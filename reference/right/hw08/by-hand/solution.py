"""Plain lists, bare float64 parameters, and updates without an optimiser."""

import torch

WITNESS = {"w1": (1, 1, 1, 0), "b1": (0, -1, -2, 0), "w2": (1, -2, 2, 0), "b2": -0.5}
X = [0.4 * i for i in range(8)]
Y = [max(x, 0) - 2 * max(x - 1, 0) + 2 * max(x - 2, 0) - 0.5 for x in X]
LR = 0.04


def parameter(values):
    return torch.nn.Parameter(torch.tensor(values, dtype=torch.float64))


class Net(torch.nn.Module):
    def __init__(self, biases):
        super().__init__()
        self.b2, self.w2 = parameter(0.0), parameter([0.8, -1.0, 1.0, 0.1])
        self.b1, self.w1 = parameter(biases), parameter([1.0, 1.0, 1.0, -1.0])

    def forward(self, x):
        self.z = x * self.w1 + self.b1
        return torch.relu(self.z) @ self.w2 + self.b2


def build_model(state):
    return Net([0.0, -1.2, -2.0, 0.4] if state == "active" else [-5.0] * 4)


def train(model, steps):
    x, y = torch.tensor([X, Y], dtype=torch.float64)
    history = []
    for step in range(steps):
        loss = (model(x[:, None]) - y).square().mean()
        gradients = torch.autograd.grad(loss, [model.w1, model.b1, model.w2, model.b2])
        norm = torch.cat(gradients[:2]).norm()
        active = int((model.z > 0).sum()) / 32
        history.append(dict(step=step, loss=loss.detach(), active_fraction=active, grad_norm=norm))
        for weight, gradient in zip([model.w1, model.b1, model.w2, model.b2], gradients):
            weight.data -= LR * gradient
    return history
