import math


def merge_affine(W1, b1, W2, b2):
    return W2 @ W1, W2 @ b1 + b2


def local_affine(W1, b1, W2, b2, x):
    return merge_affine(W1, b1, W2, b2)


def responsive_interval(w, b, eps):
    reach = math.atanh(math.sqrt(1 - eps))
    return -b / w - reach / abs(w), -b / w + reach / abs(w)
