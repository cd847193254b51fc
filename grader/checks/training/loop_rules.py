"""Mistakes in how a loop turns a loss into new weights."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from grader.checks.training.evidence import Evidence, Training, Update, weights_of
from grader.sandbox.events import Backward, Clear, End, Line, Read, Step, Stray, Weights, Write
from grader.text import _

MOST_ACCUMULATED = 16  # more passes than this before a model's only step are a whole run


def loop_mistakes(training: Training) -> Iterator[Evidence]:
    """A cause comes before what it could be taken for."""
    yield from _detached(training)
    yield from _not_optimised(training)
    yield from _step_before_backward(training)
    yield from _cleared_before_step(training)
    yield from _never_stepped(training)
    yield from _missing_zero_grad(training)
    yield from _cleared_while_accumulating(training)
    yield from _recreated(training)
    yield from _partly_optimised(training)


def _detached(training: Training) -> Iterator[Evidence]:
    meant = weights_of(training.all(Step)) | weights_of(training.all(Read))
    starved = meant - training.reached.keys() - training.changed
    is_partial = not meant.isdisjoint(training.reached)
    message = _("The gradient stops at this line, and does not reach the weights before it.")
    for backward in training.passes:
        cuts = [cut for cut in backward.cuts if cut.weights & starved or not backward.weights]
        if cuts:
            cut = max(cuts, key=lambda cut: (len(cut.weights & starved), len(cut.weights)))
            may_freeze = is_partial and bool(backward.weights)
            yield Evidence(
                "detached-graph", cut.line, message, may_freeze, may_freeze and cut.by_no_grad
            )


def _left_out(training: Training) -> Weights:
    """Weights that get gradients, and that nothing updates."""
    held = weights_of(training.optimisers) | weights_of(training.updates)
    return frozenset(training.reached) - training.inputs - held - training.changed


def _not_optimised(training: Training) -> Iterator[Evidence]:
    name, left_out = "parameters-not-optimised", _left_out(training)
    for end in training.all(End):
        if end.outcome == "no parameters":
            yield Evidence(name, end.line, _("This optimiser is given no weights at all."))
    if not left_out or not training.updates:
        return
    for stray in training.all(Stray):
        if stray.weights & left_out:
            message = _("The model uses weights that `parameters()` omits, so they never learn.")
            yield Evidence(name, stray.line or training.updates[0].line, message)
    is_any_left_out = False
    for event in training.events:
        if isinstance(event, Backward):
            is_any_left_out = bool(event.weights & left_out)
        elif isinstance(event, Step) and is_any_left_out:
            are_idle = [weight not in training.reached for weight in event.weights]
            is_stale = event.is_empty and event.weights <= training.taught
            if any(are_idle) or is_stale:
                message = _("This optimiser holds other weights than those that compute the loss.")
                yield Evidence(name, event.optimiser.line, message, not all(are_idle) or is_stale)


def _partly_optimised(training: Training) -> Iterator[Evidence]:
    # A pass that reaches no trained weight may only be a look at another model's gradients.
    in_training = weights_of(each for each in training.passes if each.weights & training.taught)
    if not training.has_raised and in_training & _left_out(training):
        steps = training.all(Step)
        line = steps[0].optimiser.line if steps else training.updates[0].line
        message = _("Some of the weights that get gradients are left out here, and never learn.")
        yield Evidence("parameters-not-optimised", line, message, True, True)


def _step_before_backward(training: Training) -> Iterator[Evidence]:
    times = Counter((update.line, update.weights) for update in training.updates)
    teaching = {update.line for update in training.updates if not update.is_empty}
    reached: set[int] = set()
    early = []
    for event in training.steps:
        if isinstance(event, Backward):
            reached |= event.weights
        elif isinstance(event, Update) and event.is_empty and reached.isdisjoint(event.weights):
            early.append(event)
    for update in sorted(early, key=lambda update: not update.after_forward):
        passes = max((training.reached[weight] for weight in update.weights), default=0)
        if update.line not in teaching and update.weights & training.taught:
            continue  # a step to warm up, apart from the loop
        if not (update.after_forward or times[update.line, update.weights] >= max(passes, 2)):
            continue
        if passes:
            message = _("This step runs before `backward()`, when there are no gradients yet.")
            yield Evidence("step-before-backward", update.line, message)
        elif not training.passes and update.weights:
            message = _("This step has no gradients to use: `backward()` was not called before it.")
            yield Evidence("step-before-backward", update.line, message)


def _cleared_before_step(training: Training) -> Iterator[Evidence]:
    cleared: dict[int, Line | None] = {}
    message = _("This clears the gradients after `backward()`, so the step finds none.")
    for event in training.steps:
        if isinstance(event, Clear):
            cleared.update(dict.fromkeys(event.weights - training.taught, event.line))
        elif isinstance(event, Update) and event.is_empty:
            for line in {cleared[weight] for weight in event.weights if weight in cleared}:
                yield Evidence("gradients-cleared-before-step", line, message)


def _cleared_while_accumulating(training: Training) -> Iterator[Evidence]:
    """Several passes go to each step, and all but the last are thrown away."""
    last: Backward | None = None
    clearing: Clear | None = None
    wasted: Clear | None = None
    found = []
    for event in training.steps:
        if isinstance(event, Backward) and not event.in_step:
            is_same = last and (last.line, last.weights) == (event.line, event.weights)
            wasted, last, clearing = clearing if is_same else None, event, None
        elif isinstance(event, Clear) and last and event.weights & last.weights:
            clearing = event
        elif isinstance(event, Update | Read | Write | End):
            if isinstance(event, Update) and last:
                found.append(wasted)
            last = clearing = wasted = None
    if len(found) < 2 or not all(found) or not (first := found[0]):
        return
    is_once_each = len({update.weights for update in training.updates}) == len(training.updates)
    if is_once_each and len(training.passes) > MOST_ACCUMULATED * len(found):
        message = _("This step runs only once, after all the passes. Is it outside their loop?")
        yield Evidence("never-stepped", training.updates[0].line, message)
    else:  # a step outside its loop and a clearing inside it look the same from here
        message = _(
            "`backward()` runs several times before a step, and this clears all but its last "
            "gradients. If these passes are parts of one batch, clear once, before the first of "
            "them. If each should make its own update, move the step into their loop."
        )
        yield Evidence("gradients-cleared-before-step", first.line, message)


def _never_stepped(training: Training) -> Iterator[Evidence]:
    ends = training.all(End)
    if training.has_raised or any(end.outcome == "stopped" and end.is_whole for end in ends):
        return  # it may have been about to
    updated = weights_of(training.updates) | training.changed
    held = weights_of(training.optimisers)
    if updated.isdisjoint(training.reached):
        repeats = Counter((each.line, each.call, each.weights) for each in training.passes)
        for (line, _call, weights), times in repeats.items():
            if weights - training.inputs and (times > 1 or weights & held):
                message = _("This computes gradients, but no step ever changes the weights.")
                # Two passes with no optimiser may only be meant to show that gradients add up.
                is_doubtful = times == 2 and not weights & held
                yield Evidence("never-stepped", line, message, needs_reference=is_doubtful)
        return
    for optimiser in training.optimisers:
        is_in_use = any(training.reached[weight] > 1 for weight in optimiser.weights)
        if is_in_use and updated.isdisjoint(optimiser.weights):
            message = _("This optimiser's weights get gradients pass after pass, with no step.")
            yield Evidence("never-stepped", optimiser.line, message, may_be_freezing=True)


def _missing_zero_grad(training: Training) -> Iterator[Evidence]:
    """An update uses a gradient that the same line added to one which was used already."""
    passes: defaultdict[int, set[Line | None]] = defaultdict(set)  # the passes in each gradient
    used: set[tuple[int, Line | None]] = set()
    mixed: dict[int, Line | None] = {}
    message = _("This `backward()` adds to gradients that an earlier step has already used.")
    for event in training.steps:
        if isinstance(event, End) and not event.is_whole:
            passes, used, mixed = defaultdict(set), set(), {}
        elif isinstance(event, Clear | Backward):
            kept = event.stale if isinstance(event, Backward) else frozenset()
            for weight in event.weights - kept:
                used.difference_update((weight, line) for line in passes.pop(weight, ()))
                mixed.pop(weight, None)
            for weight in event.weights if isinstance(event, Backward) else ():
                passes[weight].add(event.line)
                if (weight, event.line) in used:
                    mixed.setdefault(weight, event.line)
        elif isinstance(event, Update) and not event.is_empty:
            for weight in event.weights:
                if weight in mixed:
                    yield Evidence("missing-zero-grad", mixed[weight], message)
                    return
                used.update((weight, line) for line in passes[weight])


def _recreated(training: Training) -> Iterator[Evidence]:
    """Optimisers with a memory, from one line, take turns on weights that are not reset."""
    last: dict[tuple[Line | None, Weights], tuple[Step, int]] = {}  # and how many of one step each
    written: dict[int, tuple[int, Line | None]] = {}
    stepped: dict[int, int] = {}
    message = _("This makes a new optimiser for weights that the last one was still training.")
    for time, event in enumerate(training.events):
        if isinstance(event, Write):
            written.update(dict.fromkeys(event.weights, (time, event.line)))
        if not isinstance(event, Step):
            continue
        new, in_a_row = event.optimiser, 0
        before, singles = last.get((new.line, event.weights), (None, 0))
        if before and event.began_state and before.optimiser.number != new.number:
            old, since = before.optimiser, stepped[before.optimiser.number]
            writes = (written.get(weight, (0, None)) for weight in event.weights)
            if not any(when > since and line != before.line for when, line in writes):
                in_a_row = singles + 1 if before.began_state else 0
                if old.loop == new.loop and (in_a_row or old.settings == new.settings):
                    yield Evidence("optimiser-recreated", new.line, message)
                elif in_a_row > 1:  # the check calls for one step at a time
                    yield Evidence("optimiser-recreated", new.line, message, needs_reference=True)
        last[new.line, event.weights], stepped[new.number] = (event, in_a_row), time
