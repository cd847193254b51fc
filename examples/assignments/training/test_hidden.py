from typing import Any

import numpy as np

from grader.checks import Draw, as_array, check, expect, fail, inside, like_reference
from training.setting import network, samples


@like_reference("model")
def test_model(draw: Draw) -> object:
    """The network has the handout's layers, and drops units only in training."""
    import torch
    from solution import build_model

    model, x = build_model(1.0), torch.tensor(draw.normal(6, 2)).float()
    draw.fill(model, x)
    return {
        "parameters": sum(p.numel() for p in model.parameters()),
        "output": model.eval()(x),
        "output with every unit dropped": model.train()(x),
    }


@like_reference("evaluate")
def test_evaluate_with_dropout(draw: Draw) -> object:
    """`evaluate` turns dropout off."""
    from solution import evaluate

    loss, accuracy = evaluate(network(draw, dropout=0.5).train(), *samples(draw, 300))
    return {"loss": loss, "accuracy": accuracy}


@like_reference("train")
def test_steps(draw: Draw) -> object:
    """`train` takes one step for each batch, with dropout on, and validates with it off."""
    from solution import train

    x, y = samples(draw, 1)
    copies = x.repeat(10, 1), y.repeat(10)  # every order gives the same batches
    model = network(draw, dropout=1).eval()  # and every mask is the same
    return {"losses": train(model, copies, samples(draw, 8), 3, 4, 0.1)}


@like_reference("train")
def test_plain_steps(draw: Draw) -> object:
    """Nothing else changes the steps, such as clipping or a scheduler."""
    from solution import train

    model, (x, y) = network(draw, dropout=0), samples(draw, 10)
    steep = 10 * x, y  # large inputs give large gradients
    return {"losses": train(model, steep, samples(draw, 8), 30, 10, 0.01)}


@inside
def learnt_from(draw: Draw) -> list[float]:
    """Train for two epochs, and list each sample that a gradient reaches, by its number."""
    import torch
    from solution import train

    def record(_layer: Any, inputs: Any, output: Any) -> None:
        if output.requires_grad:
            output.register_hook(lambda _: seen.extend(inputs[0][:, 0].tolist()))

    seen: list[float] = []
    model, (x, y) = network(draw, dropout=0.2), samples(draw, 30)
    model[0].register_forward_hook(record)
    x[:, 0] = torch.arange(30)
    draw.hold_out(x[20:])
    train(model, (x[:20], y[:20]), (x[20:], y[20:]), 2, 8, 0.01)
    return seen


@check("train")
def test_epochs(draw: Draw) -> None:
    """Each epoch learns from every training sample once, in a new order."""
    first, second = np.array_split(as_array(learnt_from(draw)).ravel(), 2)
    for epoch in (first, second):
        expect(np.sort(epoch), np.arange(20), "the samples of one epoch")
    if (first == second).all():
        fail("Both epochs take the samples in the same order.", mistake="not-shuffled")


@like_reference("best", depends_on="train")
def test_best_epoch(draw: Draw) -> object:
    """The model ends with the weights of its best epoch."""
    from solution import train
    from torch.nn.functional import cross_entropy

    losses = []
    for _ in range(3):
        model, (x, y) = network(draw, dropout=0), samples(draw, 100)
        train(model, samples(draw, 10), (x, y), 30, 10, 0.15)  # so few are soon overfitted
        losses.append(cross_entropy(model(x), y))
    return {"validation loss after training": losses}
