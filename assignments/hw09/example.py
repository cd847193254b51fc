"""The handout's example of `cost`, and the ways in which its two counts get mixed up."""

from grader.checks import Text, _, matches

WIDTHS = [3, 5, 4, 2]
COST = {"parameters": 54, "macs": 43}


def wrong_costs(right: dict[str, int]) -> dict[str, dict[str, int]]:
    """What gives each mistake away. Swapped counts match both, and the first is the true one."""
    return {
        "macs-confused-with-parameters": {"macs": right["parameters"]},
        "bias-not-counted": {"parameters": right["macs"]},
    }


def hint_on_counts(found: object, right: dict[str, int]) -> Text:
    if matches(found, {"macs": right["macs"]}):
        return _(
            "`macs` is right here. `parameters` is that count of weights, plus the biases: every "
            "layer has one for each of its outputs."
        )
    return _(
        "`macs` should be the number of weights. Print how many weights and biases you count for "
        "each layer, as in the table of the handout's example."
    )
