import torch
from torch import nn

CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]


def target(x1, x2):
    return int((x1 > 0.5) != (x2 > 0.5))


def fit():
    torch.manual_seed(7)
    model = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 1))
    x = torch.tensor(CORNERS, dtype=torch.float32)
    y = torch.tensor([[0.0], [1.0], [1.0], [0.0]])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(300):
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(model(x), y).backward()
        optimiser.step()
    return model


def evaluate(logits, labels, splits):
    scores = {}
    for name in dict.fromkeys(splits):
        hits = [(z >= 0) == y for z, y, split in zip(logits, labels, splits) if split == name]
        scores[name] = {"count": len(hits), "accuracy": sum(hits) / len(hits)}
    return scores
