from grader.checks import Draw, like_reference
from training.setting import network, samples


@like_reference("evaluate")
def test_evaluate(draw: Draw) -> object:
    """`evaluate` gives the loss and the accuracy of a network without dropout."""
    from solution import evaluate

    loss, accuracy = evaluate(network(draw, dropout=0), *samples(draw, 40))
    return {"loss": loss, "accuracy": accuracy}


@like_reference("train")
def test_whole_batches(draw: Draw) -> object:
    """The validation losses are right when one batch holds all the samples."""
    from solution import train

    model = network(draw, dropout=0)  # with no dropout and one batch, chance plays no part
    return {"losses": train(model, samples(draw, 20), samples(draw, 8), 4, 20, 0.2)}
