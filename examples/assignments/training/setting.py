"""The network and the data with which the checks call students' functions."""

from typing import Any

from grader.checks import Draw, inside


@inside
def network(draw: Draw, dropout: float) -> Any:
    from torch import nn

    model = nn.Sequential(nn.Linear(5, 16), nn.Tanh(), nn.Dropout(dropout), nn.Linear(16, 4))
    draw.fill(model)
    return model


@inside
def samples(draw: Draw, count: int) -> Any:
    import torch

    x = torch.tensor(draw.normal(count, 5)).float()
    return x, x[:, :4].argmax(dim=1)
