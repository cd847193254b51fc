"""Faults that no one result shows. A check gets copies, so these are looked for beside the code.

Write the inputs in a body that calls `around_call`. As its arguments they would be held out.
"""

from typing import Any

from grader.checks import Handle, _, as_dict, as_list, fail, inside, matches, show


@inside
def around_call(function: Any, arguments: dict[str, Any]) -> Any:
    """Each argument before and after. They go by position, and the names are the handout's."""
    from copy import deepcopy

    before = deepcopy(arguments)
    function(*arguments.values())
    return {name: (before[name], after) for name, after in arguments.items()}


def expect_arguments_kept(function: Handle, seen: object) -> None:
    """`seen` comes from `around_call`."""
    for name, pair in as_dict(seen).items():
        before, after = as_list(pair, length=2)
        if not matches(after, before):
            message = _(
                "This function changes its argument `{name}` from `{before}` to `{after}`, so "
                "whatever uses `{name}` next gets other numbers.",
                name=name,
                before=show(before),
                after=show(after),
            )
            hint = _(
                "`a = b` makes no copy of a list or a tensor, so `a[i] = ...` and `a += ...` "
                "change `b` too. Build your result in a new one."
            )
            fail(message, at=function, hint=hint, credit=0.5)
