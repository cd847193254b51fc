import numpy as np

X = np.array([[1.0, 2.0, 1.0], [-1.0, 0.5, 1.0], [0.0, -2.0, 1.0]])
Y = np.array([1, 0, 1])
W0 = np.array([0.5, -0.25, 0])


def causes(evidence):
    check = evidence["reference_check"]
    rules = {
        "Capacity": evidence["impossibility_proof"],
        "Optimization": check == "pass" and evidence["witness_fits"],
        "Implementation": check == "fail",
    }
    return {name for name, holds in rules.items() if holds}


def probabilities(w):
    return 1 / (1 + np.exp(-X @ w))


def loss(w):
    p = probabilities(w)
    return -np.mean(Y * np.log(p) + (1 - Y) * np.log(1 - p))


def buggy_gradient(w):
    return X.T @ (Y - probabilities(w)) / 3


def fixed_gradient(w):
    return X.T @ (probabilities(w) - Y) / 3
