import numpy as np


def numeric_gradient(f, x, h=1e-5):
    """Estimate the gradient of `f` at `x` by central differences."""
    raise NotImplementedError
