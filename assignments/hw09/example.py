"""The handout's example of `cost`, and the ways in which its two counts get mixed up."""

WIDTHS = [3, 5, 4, 2]
COST = {"parameters": 54, "macs": 43}


def wrong_costs(right: dict[str, int]) -> dict[str, dict[str, int]]:
    """What gives each mistake away. Swapped counts match both, and the first is the true one."""
    return {
        "macs-confused-with-parameters": {"macs": right["parameters"]},
        "bias-not-counted": {"parameters": right["macs"]},
    }
