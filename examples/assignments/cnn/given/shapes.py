"""Small, noisy pictures of four shapes."""

import numpy as np

NAMES = ["square", "ring", "plus", "cross"]
SIZE = 16


def make_images(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `uint8` images of shape `(count, 16, 16)`, and their labels."""
    random = np.random.default_rng(seed)
    labels = random.integers(len(NAMES), size=count)
    radius = random.uniform(3.5, 5, (count, 1, 1))
    centre = random.uniform(5, SIZE - 6, (2, count, 1, 1))
    y, x = np.abs(np.indices((SIZE, SIZE))[:, None] - centre)
    beyond = np.maximum(x, y) - radius
    distances = [
        np.abs(beyond),
        np.abs(np.hypot(x, y) - radius),
        np.maximum(np.minimum(x, y), beyond),
        np.maximum(np.abs(x - y) / np.sqrt(2), beyond),
    ]
    ink = np.clip(1.2 - np.choose(labels[:, None, None], distances), 0, 1)
    pixels = 60 + 130 * ink + random.normal(0, 30, ink.shape)
    return pixels.clip(0, 255).astype(np.uint8), labels
