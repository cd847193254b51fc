import numpy as np

from grader.checks import Draw, like_reference


@like_reference("linear")
def test_linear_forward(draw: Draw) -> object:
    """`Linear.forward` is right."""
    from tinynet.layers import Linear

    return Linear(draw.normal(3, 2), draw.normal(2)).forward(draw.normal(4, 3))


@like_reference("loss")
def test_equal_logits() -> object:
    """The loss is log(3) for three equal logits."""
    from tinynet.losses import cross_entropy

    loss, _ = cross_entropy(np.zeros((2, 3)), np.array([0, 2]))
    return loss


@like_reference("gradcheck")
def test_sum_of_cubes() -> object:
    """The estimated gradient of a sum of cubes is `3 * x**2`."""
    from tinynet.gradcheck import numeric_gradient

    return numeric_gradient(lambda x: np.sum(x**3), np.array([1.0, -2.0, 3.0]))
