"""Float64 weights kept as [in, out], with all the biases defined before all the weights."""

import numpy as np
import torch


def layer_table(batch, widths, bias=True):
    x = torch.zeros(batch, widths[0])
    rows = []
    for width in widths[1:]:
        layer = torch.nn.Linear(x.shape[1], width, bias=bias)
        x = layer(x)
        count = np.sum([p.numel() for p in layer.parameters()])
        shape = layer.bias.shape if bias else None
        rows.append(dict(output=x.shape, weight=layer.weight.shape, bias=shape, parameters=count))
    return tuple(rows)


class Net(torch.nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.offsets = torch.nn.ParameterList(torch.zeros(1, n).double() for n in sizes[1:])
        self.matrices = torch.nn.ParameterList(
            torch.randn(m, n).double() for m, n in zip(sizes, sizes[1:])
        )

    def forward(self, x):
        for depth, (matrix, offset) in enumerate(zip(self.matrices, self.offsets)):
            x = offset + (x.clamp(min=0) if depth else x) @ matrix
        return x


build_mlp = Net
