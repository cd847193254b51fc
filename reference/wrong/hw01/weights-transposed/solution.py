from itertools import pairwise

from torch import nn


def layer_table(batch, widths, bias=True):
    return [
        {
            "weight": (n_in, n_out),
            "bias": (n_out,) if bias else None,
            "output": (batch, n_out),
            "parameters": n_out * n_in + (n_out if bias else 0),
        }
        for n_in, n_out in pairwise(widths)
    ]


def build_mlp(widths):
    layers = []
    for n_in, n_out in pairwise(widths):
        layers += [nn.Linear(n_in, n_out), nn.ReLU()]
    return nn.Sequential(*layers[:-1])
