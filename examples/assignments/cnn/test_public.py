from grader.checks import as_integer, as_list, check, fail, inside, matches


@inside
def load_twice() -> object:
    import torch
    from classifier import load_model

    return [torch.cat([p.flatten()[:100] for p in load_model().parameters()]) for _ in range(2)]


@inside
def count_convolutions() -> int:
    import torch
    from classifier import load_model

    return sum(isinstance(layer, torch.nn.Conv2d) for layer in load_model().modules())


@check("checkpoint")
def test_checkpoint() -> None:
    """`load_model` returns a convolutional network, with the same weights every time."""
    if as_integer(count_convolutions()) == 0:
        fail("The network has no `nn.Conv2d`.")
    first, second = as_list(load_twice(), length=2)
    if not matches(first, second):
        fail("Two calls of `load_model` give different weights.", mistake="weights-not-loaded")
