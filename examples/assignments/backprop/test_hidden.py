from types import SimpleNamespace
from typing import Any

import numpy as np

from grader.checks import Draw, inside, like_reference


@inside
def second_pass(layer: Any, x: Any, upstream: Any) -> dict[str, Any]:
    """Use the layer twice, so that anything left over from the first batch shows."""
    layer.forward(-x)
    layer.backward(-upstream)
    output = layer.forward(x)
    layer.forward(x)  # so that `backward` is free to overwrite the latest output
    gradient = layer.backward(upstream)
    return {"output": output, "gradient": gradient, "x after": x, "upstream after": upstream}


@like_reference("linear")
def test_linear(draw: Draw) -> object:
    """`Linear` gives the right output and gradients, batch after batch."""
    from tinynet.layers import Linear

    layer = Linear(draw.normal(3, 5), draw.normal(5))
    results = second_pass(layer, draw.normal(4, 3), draw.normal(4, 5))
    return {**results, "weight_grad": layer.weight_grad, "bias_grad": layer.bias_grad}


@like_reference("relu")
def test_relu(draw: Draw) -> object:
    """`ReLU` gives the right output and gradient, also at 0."""
    from tinynet.layers import ReLU

    x = draw.normal(6, 8)
    x[-1, -1] = 0
    return second_pass(ReLU(), x, draw.normal(6, 8))


@like_reference("sequential")
def test_sequential(draw: Draw) -> object:
    """`Sequential` takes any layers forwards, and then backwards."""
    from tinynet.layers import Sequential

    def times(matrix: Any) -> object:  # our own layer, so a slip in theirs costs nothing here
        return SimpleNamespace(forward=lambda x: x @ matrix, backward=lambda up: up @ matrix.T)

    net = Sequential([times(draw.normal(3, 3)) for _ in range(3)])
    return second_pass(net, draw.normal(2, 3), draw.normal(2, 3))


@like_reference("loss")
def test_loss(draw: Draw) -> object:
    """The loss and its gradient are right for any logits."""
    from tinynet.losses import cross_entropy

    logits = draw.normal(5, 3)
    loss, gradient = cross_entropy(logits, np.array(draw.integers(0, 2, 5)))
    return {"loss": loss, "gradient": gradient, "logits after": logits}


@like_reference("loss")
def test_large_logits(draw: Draw) -> object:
    """The loss is right for logits as large as 1000."""
    from tinynet.losses import cross_entropy

    logits = draw.normal(2, 3) + np.array([[990, 0, -990], [-990, -990, -990]])
    loss, _ = cross_entropy(logits, np.array([1, 0]))
    return loss


@like_reference("gradcheck")
def test_central_differences(draw: Draw) -> object:
    """`numeric_gradient` takes central differences of size `h`, for `x` of any shape."""
    from tinynet.gradcheck import numeric_gradient

    x, weights = draw.normal(2, 3, 2), draw.normal(2, 3, 2)
    gradient = numeric_gradient(lambda x: np.sin(np.sum(weights * x)), x, h=0.1)
    return {"gradient": gradient, "x after": x}
