"""The working for the samples' answers."""


def differences(x1, x2):
    return [x1 - x2, x2 - x1]
