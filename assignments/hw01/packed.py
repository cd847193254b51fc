"""Reads a model that keeps a layer in one tensor, or in one for each unit, or all in one vector."""

from collections.abc import Iterator
from itertools import accumulate, pairwise, product

import numpy as np

from grader.checks import Array, Model
from grader.checks.networks import ACTIVATIONS, Layer, Mlp

BETWEEN = dict.fromkeys(["relu", *ACTIVATIONS])  # ReLU first, since any fits a single layer


def read_packed(model: Model, values: list[Array], widths: list[int]) -> Mlp | None:
    """Run the model on random stand-ins, and find a reading of them that gives its outputs."""
    if sum(value.size for value in values) != sum(
        out * (into + 1) for into, out in pairwise(widths)
    ):
        return None
    rng = np.random.default_rng(0)
    x = rng.normal(0, 2, (24, widths[0]))
    stand_ins = [rng.normal(0, 0.3, value.shape) for value in values]
    found = model.outputs(x, stand_ins)
    if found.shape != (len(x), widths[-1]):
        return None
    in_use = model.order_of_use(x)
    for order in (range(len(values)), in_use):
        if sorted(order) != list(range(len(values))):
            continue
        flat = np.concatenate([stand_ins[index].ravel() for index in order])
        real = np.concatenate([values[index].ravel() for index in order])
        both = zip(readings(flat, widths), readings(real, widths), strict=True)
        for between, last, (layers, own) in product(BETWEEN, ACTIVATIONS, both):
            mlp = Mlp(layers, between, last)
            if np.abs(mlp(x) - found).max() <= 1e-4 * np.abs(found).max() + 1e-6:
                return Mlp(own, between, last)
    return None


def readings(flat: Array, widths: list[int]) -> Iterator[list[Layer]]:
    """The ways to cut one long vector into layers."""
    shapes = [(out, into) for into, out in pairwise(widths)]
    blocks = cut(flat, [out * (into + 1) for out, into in shapes])
    for order in ("C", "F"):  # a row for each unit, or a column
        # The bias as the weight of one more input, which is always 1
        tables = [
            block.reshape(out, -1, order=order)
            for block, out in zip(blocks, widths[1:], strict=True)
        ]
        yield [Layer(table[:, :-1], table[:, -1]) for table in tables]
        yield [Layer(table[:, 1:], table[:, 0]) for table in tables]
        # The biases after their own layer's weights, before them, or after all the weights
        sizes = [(out * into, out) for out, into in shapes]
        after = cut(flat, [size for pair in sizes for size in pair])
        before = cut(flat, [size for pair in sizes for size in pair[::-1]])
        last = cut(flat, [out * into for out, into in shapes] + widths[1:])
        for weights, biases in (
            (after[::2], after[1::2]),
            (before[1::2], before[::2]),
            (last[: len(shapes)], last[len(shapes) :]),
        ):
            parts = zip(weights, biases, shapes, strict=True)
            yield [Layer(weight.reshape(shape, order=order), bias) for weight, bias, shape in parts]


def cut(flat: Array, sizes: list[int]) -> list[Array]:
    return np.split(flat, list(accumulate(sizes))[:-1])
