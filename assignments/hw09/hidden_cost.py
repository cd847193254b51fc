"""What `cost` should return."""

from itertools import pairwise


def cost(widths: list[int]) -> dict[str, int]:
    macs = sum(into * out for into, out in pairwise(widths))
    return {"parameters": macs + sum(widths[1:]), "macs": macs}
