import numpy as np

from cnn.given.shapes import make_images
from grader.checks import Draw, Part, as_array, check, depends_on, fail, inside


@inside
def classify(images: np.ndarray, batch_size: int) -> object:
    from classifier import load_model, predict

    model = load_model()
    batches = np.split(images, len(images) // batch_size)
    return np.concatenate([np.asarray(predict(model, batch)) for batch in batches])


@check("steady")
def test_steady(draw: Draw) -> None:
    """An image gets the same label alone as among others."""
    images, _ = make_images(50, seed=draw.getrandbits(128))
    with depends_on("checkpoint"):
        together = as_array(classify(images, 50), shape=(50,))
        alone = as_array(classify(images, 1), shape=(50,))
        if (alone != together).sum() > 1:  # rounding may tip one close call
            fail("Some images get another label when `predict` is given them one at a time.")


@check("accuracy")
def test_accuracy(draw: Draw, part: Part) -> None:
    """The network labels 50%, 80%, 90% and 95% of new images rightly."""
    images, labels = make_images(1000, seed=draw.getrandbits(128))
    with depends_on("checkpoint"):
        accuracy = np.mean(as_array(classify(images, 1000), shape=(1000,)) == labels)
        for target in (0.5, 0.8, 0.9, 0.95):
            with part():
                if accuracy < target:
                    fail(f"The accuracy is {accuracy:.1%}.", mistake="inaccurate")
