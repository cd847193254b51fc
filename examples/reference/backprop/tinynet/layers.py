import numpy as np


class Linear:
    def __init__(self, weight, bias):
        self.weight = weight
        self.bias = bias

    def forward(self, x):
        self.x = x
        return x @ self.weight + self.bias

    def backward(self, upstream):
        self.weight_grad = self.x.T @ upstream
        self.bias_grad = upstream.sum(axis=0)
        return upstream @ self.weight.T


class ReLU:
    def forward(self, x):
        self.active = x > 0
        return np.maximum(x, 0)

    def backward(self, upstream):
        return upstream * self.active


class Sequential:
    def __init__(self, layers):
        self.layers = layers

    def forward(self, x):
        for layer in self.layers:
            x = layer.forward(x)
        return x

    def backward(self, upstream):
        for layer in reversed(self.layers):
            upstream = layer.backward(upstream)
        return upstream
