"""hw08: dead ReLUs."""

import torch
from torch import nn

# vary: inputs(samples, point)
X = torch.tensor([[-1.75], [-1.25], [-0.75], [-0.25], [0.25], [0.75], [1.25], [1.75]])
Y = X.abs()  # vary: targets(point)
WITNESS = {
    "w1": [1, -1, 1, 1],  # vary: widened([1, -1, 1, 1], units)
    "b1": [0, 0, 0, 0],  # vary: [0] * units
    "w2": [1, 1, 0, 0],  # vary: widened([1, 1, 0, 0], units)
    "b2": 0,  # vary: lift(point)
}
LR = 0.05

HIDDEN_BIASES = {
    "active": [0.3, 0.2, -0.1, 0.4],  # vary: widened([0.3, 0.2, -0.1, 0.4], units)
    "dead": [-3.0, -3.0, -3.0, -3.0],  # vary: [-3.0] * units
}


def build_model(state):
    model = nn.Sequential(nn.Linear(1, 4), nn.ReLU(), nn.Linear(4, 1))  # vary: units, units
    with torch.no_grad():
        # vary: widened([[0.8], [-0.7], [0.5], [-0.4]], units)
        model[0].weight.copy_(torch.tensor([[0.8], [-0.7], [0.5], [-0.4]]))
        model[0].bias.copy_(torch.tensor(HIDDEN_BIASES[state]))
        # vary: widened([0.3, 0.2, 0.1, -0.2], units)
        model[2].weight.copy_(torch.tensor([[0.3, 0.2, 0.1, -0.2]]))
        model[2].bias.zero_()
    return model


def train(model, steps):
    hidden = model[0]
    optimiser = torch.optim.SGD(model.parameters(), lr=LR)
    records = []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = ((model(X) - Y) ** 2).mean()
        loss.backward()
        gradient = torch.cat([hidden.weight.grad.flatten(), hidden.bias.grad])
        records.append(
            {
                "loss": loss.item(),
                "active_fraction": (hidden(X) > 0).float().mean().item(),
                "grad_norm": gradient.norm().item(),
            }
        )
        optimiser.step()
    return records


if __name__ == "__main__":
    for state in ("active", "dead"):
        print(state, train(build_model(state), 500)[-1])  # vary: steps
