import torch
from torch import nn


def attention(q, k, v, mask=None):
    """Return, for each query, the weighted mean of the values."""
    raise NotImplementedError


class SelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def forward(self, x):
        raise NotImplementedError
