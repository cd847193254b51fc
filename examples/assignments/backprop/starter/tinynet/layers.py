import numpy as np


class Linear:
    def __init__(self, weight, bias):
        self.weight = weight
        self.bias = bias

    def forward(self, x):
        raise NotImplementedError

    def backward(self, upstream):
        """Set `self.weight_grad` and `self.bias_grad`, and return the gradient for `x`."""
        raise NotImplementedError


class ReLU:
    def forward(self, x):
        raise NotImplementedError

    def backward(self, upstream):
        raise NotImplementedError


class Sequential:
    def __init__(self, layers):
        self.layers = layers

    def forward(self, x):
        raise NotImplementedError

    def backward(self, upstream):
        raise NotImplementedError
