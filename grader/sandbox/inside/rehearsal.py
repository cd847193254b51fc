"""Runs, once in the template, what each student process would otherwise be the first to run."""

from __future__ import annotations

import functools
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.sandbox import values
from grader.sandbox.inside import libraries, models
from grader.sandbox.inside.planner import Planner
from grader.sandbox.inside.statements import Runner, split

ROUNDS = 4
_FILE = "<rehearsal>"
_PROGRAM = """
import torch
from torch import nn

class Network(nn.Module):
    def __init__(self, widths):
        super().__init__()
        layers = [nn.Linear(a, b) for a, b in zip(widths, widths[1:])]
        self.layers = nn.Sequential(layers[0], nn.Tanh(), nn.ReLU(), *layers[1:])

    def forward(self, x):
        return self.layers(x)

def train(model):
    for kind in (torch.optim.SGD, torch.optim.Adam):
        optimiser = kind(model.parameters(), lr=0.1)
        optimiser.zero_grad()
        loss = nn.BCEWithLogitsLoss()(model(x), torch.ones(4, 1))
        # In a build for an accelerator, a backward pass may start threads that a fork would lose.
        if torch.accelerator.current_accelerator() is None:
            loss.backward()
        optimiser.step()

torch.manual_seed(0)
x = torch.rand(4, 2)
model = Network([2, 3, 1])
train(model)
"""


@functools.cache
def rehearse() -> None:
    """Needs torch. What it and Python set up on first use is then shared by all the forks."""
    for _round in range(ROUNDS):
        if sys.version_info < (3, 13):
            # Or else a fork copies the page of each name that it pushes out of this cache.
            sys._clear_type_cache()
        libraries.reseed(1)
        module = ModuleType("rehearsal")
        statements = list(split(_PROGRAM, _FILE))
        Planner(statements, [None] * len(statements), _PROGRAM, Path.cwd()).plan(["model"], 0)
        for statement in statements:
            Runner(module).run(statement, _FILE)
        weights = [values.Tensor(each.detach().numpy()) for each in module.model.parameters()]
        inputs, weights = _sent([values.Tensor(module.x.double().numpy()), weights])
        _sent([models.outputs(module.model, inputs, weights), models.parameters(module.model)])


def _sent(value: object) -> Any:
    arrays: list[memoryview] = []
    encoded = values.encode(value, lambda _kept: NotImplemented, True, arrays)
    return values.decode(encoded, repr, True, arrays)
