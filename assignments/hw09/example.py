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


def hint_on_biases(found: object, widths: list[int], right: dict[str, int]) -> Text | None:
    counts = {right["macs"] + sum(units) for units in (widths[:-1], widths[1:-1], widths)}
    if any(matches(found, {"parameters": count}) for count in counts - {right["parameters"]}):
        return _("A layer has one bias for each of its outputs, and so does the last layer.")
    return None
