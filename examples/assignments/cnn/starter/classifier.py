import torch
from torch import nn


def load_model():
    """Return your network, with the weights that are saved in model.pt."""
    raise NotImplementedError


def predict(model, images):
    """Return a label from 0 to 3 for each `uint8` image in an array of shape (N, 16, 16)."""
    raise NotImplementedError
