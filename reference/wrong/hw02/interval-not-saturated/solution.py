import math


def merge_affine(W1, b1, W2, b2):
    return W2 @ W1, W2 @ b1 + b2


def local_affine(W1, b1, W2, b2, x):
    active = W1 @ x + b1 > 0
    return merge_affine(W1, b1, W2 * active, b2)


def responsive_interval(w, b, eps):
    reach = math.atanh(math.sqrt(1 - eps))
    return -b / w - reach / abs(w), -b / w + reach / abs(w)
