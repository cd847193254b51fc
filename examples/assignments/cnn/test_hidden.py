from functools import lru_cache

import numpy as np

from cnn.given.shapes import make_images
from grader.checks import Draw, Part, as_array, check, depends_on, fail, inside

# The whole class has the same draws, so their images are made once.
images_of = lru_cache(maxsize=4)(make_images)


@inside
def classify(*batches: np.ndarray) -> object:
    from classifier import load_model, predict

    model = load_model()
    return np.concatenate([np.asarray(predict(model, batch)).ravel() for batch in batches])


@check("steady")
def test_steady(draw: Draw) -> None:
    """An image gets the same label alone as among others."""
    shapes, _ = images_of(100, seed=draw.getrandbits(128))
    images = shapes[:50] // 2 + shapes[50:] // 2  # two shapes in one, so a small change shows
    with depends_on("checkpoint"):
        found = as_array(classify(images, *np.split(images, 50)), shape=(100,))
        if (found[:50] != found[50:]).sum() > 1:  # rounding may tip one close call
            fail("Some images get another label when `predict` is given them one at a time.")


@check("accuracy")
def test_accuracy(draw: Draw, part: Part) -> None:
    """The network labels 50%, 80%, 90% and 95% of new images rightly."""
    images, labels = images_of(1000, seed=draw.getrandbits(128))
    with depends_on("checkpoint"):
        accuracy = np.mean(as_array(classify(images), shape=(1000,)) == labels)
        for target in (0.5, 0.8, 0.9, 0.95):
            with part():
                if accuracy < target:
                    fail(f"The accuracy is {accuracy:.1%}.", mistake="inaccurate")
