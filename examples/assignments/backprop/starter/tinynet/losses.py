import numpy as np


def cross_entropy(logits, labels):
    """Return the mean loss, and its gradient with respect to `logits`."""
    raise NotImplementedError
