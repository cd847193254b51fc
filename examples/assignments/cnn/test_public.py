from grader.checks import (
    Draw,
    as_array,
    as_integer,
    as_list,
    check,
    depends_on,
    fail,
    inside,
    matches,
)


@inside
def load_twice() -> object:
    import torch
    from classifier import load_model

    return [torch.cat([p.flatten()[:100] for p in load_model().parameters()]) for _ in range(2)]


@inside
def count_convolutions() -> int:
    import torch
    from classifier import load_model

    return sum(  # TorchScript keeps only the name of a layer's class
        isinstance(layer, torch.nn.Conv2d) or getattr(layer, "original_name", "") == "Conv2d"
        for layer in load_model().modules()
    )


@inside
def label_three(draw: Draw) -> object:
    from classifier import load_model, predict
    from shapes import make_images

    images, _ = make_images(3, seed=draw.getrandbits(32))
    return predict(load_model(), images)


@check("checkpoint")
def test_checkpoint() -> None:
    """`load_model` returns a convolutional network, with the same weights every time."""
    if as_integer(count_convolutions()) == 0:
        fail("The network has no `nn.Conv2d`.")
    first, second = as_list(load_twice(), length=2)
    if not matches(first, second):
        fail("Two calls of `load_model` give different weights.", mistake="weights-not-loaded")


@check("steady")
def test_one_label_each(draw: Draw) -> None:
    """`predict` returns one label for each image."""
    with depends_on("checkpoint"):
        labels = as_array(label_three(draw))
        if labels.size != 3:
            fail(f"For 3 images, it returns shape {list(labels.shape)}.", mistake="not-labels")
