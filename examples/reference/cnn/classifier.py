import torch
from torch import nn


def block(inputs, outputs):
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()]


def build_model():
    return nn.Sequential(
        *block(1, 8),
        nn.MaxPool2d(2),
        *block(8, 16),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(16, 4),
    )


def as_inputs(images):
    return torch.tensor(images).unsqueeze(1) / 255


def load_model():
    model = build_model()
    model.load_state_dict(torch.load("model.pt"))
    return model


def predict(model, images):
    model.eval()
    with torch.no_grad():
        return model(as_inputs(images)).argmax(dim=1)
