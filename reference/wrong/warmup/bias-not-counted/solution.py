import math

import torch
from torch import nn


def dense(x, weights, bias, relu=False):
    if not x or not weights:
        raise ValueError("a layer needs inputs and units")
    if len(bias) != len(weights) or any(len(row) != len(x) for row in weights):
        raise ValueError("the sizes do not fit together")
    if not all(math.isfinite(v) for values in (x, bias, *weights) for v in values):
        raise ValueError("every number must be finite")
    z = [sum(w * v for w, v in zip(row, x)) + b for row, b in zip(weights, bias)]
    if not all(map(math.isfinite, z)):
        raise OverflowError("the result is too large")
    return [max(v, 0.0) for v in z] if relu else z


def xor(x):
    if len(x) != 2 or any(bit not in (0, 1) for bit in x):
        raise ValueError("xor takes two bits")
    h = dense(x, [[1, 1], [1, 1]], [0, -1], relu=True)
    return dense(h, [[1, -2]], [0])[0]


def forward(x, params, relu=True):
    z = dense(x, params["W1"], params["b1"])
    h = dense(x, params["W1"], params["b1"], relu)
    prediction = dense(h, params["W2"], params["b2"])[0]
    return prediction, {"x": x, "z": z, "h": h, "prediction": prediction}


def fit_xor(seed):
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 1))
    x = torch.tensor([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    y = torch.tensor([[0.0], [1.0], [1.0], [0.0]])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(600):
        optimiser.zero_grad()
        nn.BCEWithLogitsLoss()(model(x), y).backward()
        optimiser.step()
    return model
