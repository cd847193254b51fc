"""The networks of a variant, and the table and the choice that a sample's own code leads to."""

import re
from itertools import pairwise, product

import torch
import yaml


def widths(wide):
    return wide or [2, 27, 1]


def macs(network):
    return sum(a * b for a, b in pairwise(network))


def parameters(network):
    return macs(network) + sum(network[1:])


def matched(wide):
    """The three even hidden layers that come nearest to the wide network's parameters."""
    shapes = product(range(4, 10), (0, 1), (0, 1))
    deep = ([2, size + a, size + b, size, 1] for size, a, b in shapes)
    return min(deep, key=lambda network: abs(parameters(network) - parameters(widths(wide))))


def derive(files, variant):
    torch.set_num_threads(1)  # as in the sandbox
    code, answers = {"__name__": "solution"}, files["answers.yaml"].decode()
    exec(files["solution.py"], code)
    protocol, data = yaml.safe_load(answers), code["make_data"]()
    (x_val, y_val), (x_test, y_test) = data["val"], data["test"]
    table, total = "config,seed,val_loss,test_accuracy\n", {"wide": 0, "deep": 0}
    for config, seed in product(total, protocol["seeds"]):
        model = code["run"](protocol[config], seed, protocol["steps"]).requires_grad_(False)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(model(x_val)[:, 0], y_val)
        accuracy = ((model(x_test)[:, 0] >= 0) == y_test).float().mean()
        table += f"{config},{seed},{loss:.4f},{accuracy:.4f}\n"
        total[config] += loss
    selected = f"selected: {min(total, key=total.get)}"
    return {"runs.csv": table, "answers.yaml": re.sub("selected: .*", selected, answers)}
