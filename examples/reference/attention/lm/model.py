import math

import torch
from einops import rearrange
from torch import nn


def attention(q, k, v, mask=None):
    scores = q @ k.mT / math.sqrt(q.shape[-1])
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf)
    return scores.softmax(dim=-1) @ v


class SelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def split(self, x):
        return rearrange(x, "b t (h d) -> b h t d", h=self.heads)

    def forward(self, x):
        q, k, v = self.split(self.query(x)), self.split(self.key(x)), self.split(self.value(x))
        tokens = x.shape[1]
        mask = torch.ones(tokens, tokens, dtype=torch.bool).tril()
        return self.out(rearrange(attention(q, k, v, mask), "b h t d -> b t (h d)"))
