import numpy as np
import torch
from torch import nn


def dense(x, weights, bias, relu=False):
    x, weights, bias = (np.array(values, dtype=float) for values in (x, weights, bias))
    if weights.size == 0 or weights.shape != (len(bias), len(x)):
        raise ValueError("bad shapes")
    if not all(np.isfinite(values).all() for values in (x, weights, bias)):
        raise ValueError("not finite")
    z = weights @ x + bias
    if not np.isfinite(z).all():
        raise OverflowError
    return np.maximum(z, 0) if relu else z


def xor(x):
    if list(x) not in ([0, 0], [0, 1], [1, 0], [1, 1]):
        raise ValueError(x)
    s = np.sum(x)
    return np.maximum(s, 0) - 2 * np.maximum(s - 1, 0)


def forward(x, params, relu=True):
    z = dense(x, params["W1"], params["b1"])
    h = z.clip(min=0) if relu else z
    y = dense(h, params["W2"], params["b2"])
    return [y, dict(x=np.array(x), z=z, h=h, prediction=y, relu=relu)]


class Net(nn.Module):
    def __init__(self, generator):
        super().__init__()
        self.v = nn.Parameter(torch.randn(8, generator=generator, dtype=torch.float64))
        self.c = nn.Parameter(torch.zeros(1, dtype=torch.float64))
        self.w = nn.Parameter(torch.randn(2, 8, generator=generator, dtype=torch.float64))
        self.b = nn.Parameter(torch.zeros(8, dtype=torch.float64))

    def forward(self, x):
        return torch.tanh(x @ self.w + self.b) @ self.v + self.c


def fit_xor(seed):
    model = Net(torch.Generator().manual_seed(seed))
    x = torch.tensor([[0, 0], [0, 1], [1, 0], [1, 1]]).double()
    y = torch.tensor([0, 1, 1, 0]).double()
    for _ in range(5000):
        loss = nn.functional.binary_cross_entropy_with_logits(model(x), y)
        if loss < 0.01:
            break
        model.zero_grad()
        loss.backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= parameter.grad
    return model
