"""hw04: why did training fail? The task is in handout.md."""


def causes(evidence):
    """Return those of "capacity", "optimisation" and "implementation" that are established."""
    raise NotImplementedError


W0 = []  # TODO: the weights at which your bug shows


def loss(w):
    """Return a smooth loss of your own, for the list of weights w."""
    raise NotImplementedError


def buggy_gradient(w):
    """Return the gradient of `loss` as a list, with a bug in it."""
    raise NotImplementedError


def fixed_gradient(w):
    """Return the true gradient of `loss` as a list."""
    raise NotImplementedError
