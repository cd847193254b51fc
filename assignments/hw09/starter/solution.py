"""hw09: wide against deep. The task is in handout.md."""

import csv

import torch
from torch import nn


def make_data():
    """Return {"train": (X, y), "val": (X, y), "test": (X, y)}: the same on every call."""
    raise NotImplementedError


def cost(widths):
    """Return a dict with the network's parameters, and its macs: multiply-adds for one sample."""
    raise NotImplementedError


def run(widths, seed, steps):
    """Return a ReLU logit model trained on the train split: the same for the same arguments."""
    raise NotImplementedError
