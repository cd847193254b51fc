import numpy as np


def merge_affine(W1, b1, W2, b2):
    W1, b1, W2, b2 = (t.numpy().astype(np.float32) for t in (W1, b1, W2, b2))
    return [(W2 @ W1).tolist(), (W2 @ b1 + b2).tolist()]


def local_affine(W1, b1, W2, b2, x):
    def f(u):
        return W2.numpy() @ np.maximum(W1.numpy() @ u + b1.numpy(), 0) + b2.numpy()

    x = x.numpy()
    A = np.stack([(f(x + 1e-6 * e) - f(x)) / 1e-6 for e in np.eye(len(x))], axis=1)
    return A, f(x) - A @ x


def responsive_interval(w, b, eps):
    inside, outside = 0, 20
    for _ in range(40):
        z = (inside + outside) / 2
        inside, outside = (z, outside) if 1 - np.tanh(z) ** 2 >= eps else (inside, z)
    return np.sort((np.array([-z, z]) - b) / w)
