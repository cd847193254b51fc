"""A student's model with one hidden layer and one output, whose weights a check reads and sets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from grader.checks import Array, CheckFailure, Model, Parameter, _, as_model, fail, listed
from grader.checks.networks.architecture import expect_architecture
from grader.checks.networks.mlp import Mlp, Wiring, find_wiring, parameters_of
from grader.checks.student import Link

MAX_WIDTH = 64

_WIRINGS: WeakKeyDictionary[Link, dict[object, Wiring]] = WeakKeyDictionary()  # for each session


@dataclass(frozen=True)
class Network:
    model: Model
    wiring: Wiring
    parameters: list[Parameter]  # as it was built

    @classmethod
    def of(cls, returned: object, inputs: int, activation: str) -> Network:
        model = as_model(returned)
        parameters = parameters_of(model, inputs)
        values = [parameter.value for parameter in parameters]
        return cls(model, find_wiring(model, values, inputs, activation), parameters)

    @classmethod
    def on_trust(cls, returned: object, inputs: int, activation: str) -> Network:
        """Like `of`, but quick: a function's models of the same shapes are taken to be alike."""
        model = as_model(returned)
        parameters = parameters_of(model, inputs)
        values = [parameter.value for parameter in parameters]
        kind = (model._origin.function, inputs, activation, *(value.shape for value in values))
        wirings = _WIRINGS.setdefault(model._link, {})
        if kind not in wirings:
            wirings[kind] = find_wiring(model, values, inputs, activation)
        return cls(model, wirings[kind], parameters)

    @property
    def start(self) -> Mlp:
        """The weights that it was built with."""
        return self.wiring.read(self._values)

    def weights(self) -> Mlp:
        """The weights that it has now; all NaN if training has overflowed."""
        try:
            values = [parameter.value for parameter in self.model.parameters()]
        except CheckFailure:
            return self.start.with_flat(self.start.flat * np.nan)
        return self._arranged(values)

    def gradients(self) -> Mlp:
        """What earlier backward passes have left in the model; 0 where there is nothing."""
        found = [p.value * 0 if p.grad is None else p.grad for p in self.model.parameters()]
        return self._arranged(found)

    def load(self, mlp: Mlp) -> None:
        if mlp.widths != self.start.widths or mlp.flat.size != self.start.flat.size:
            fail(_("The model has other layers each time that it is built."), at=self.model)
        self.model.set_parameters(self.wiring.write(mlp, self._values))

    def load_example(self, weights: Array, activation: str) -> Mlp | None:
        """Load a worked example's weights, in the order of `Mlp.flat`, if this is its network."""
        mlp = self.start
        found = (mlp.flat.size, mlp.activation, mlp.output_activation)
        if found != (weights.size, activation, "none"):
            return None
        self.load(example := mlp.with_flat(weights))
        return example

    def expect_architecture(
        self, widths: list[int], activation: str, mistakes: Mapping[str, str] | None = None
    ) -> None:
        self.expect_trainable()
        expect_architecture(self.start, widths, activation, self.model, mistakes)

    def expect_trainable(self) -> None:
        """The least that a model must be for its training to be judged, be it right or wrong."""
        mlp = self.start
        if len(mlp.widths) != 3 or mlp.widths[1] > MAX_WIDTH or mlp.widths[2] != 1:
            message = _(
                "The model should have one small hidden layer and one output, but is {found}.",
                found="→".join(map(str, mlp.widths)),
            )
            fail(message, at=self.model)
        if "softmax" in (mlp.activation, mlp.output_activation):
            fail(_("The model uses `softmax`, which has no place in it."), at=self.model)
        for parameter in self.parameters:
            if not parameter.trainable:
                message = _("`{name}` has `requires_grad=False`.", name=parameter.name)
                fail(message, at=self.model, hint=_("Training must reach every weight and bias."))

    def _arranged(self, values: list[Array]) -> Mlp:
        if [value.shape for value in values] != [value.shape for value in self._values]:
            fail(_("The model no longer has the parameters that it was built with."))
        return self.wiring.read(values)

    @property
    def _values(self) -> list[Array]:
        return [parameter.value for parameter in self.parameters]


def same_weights(a: Mlp, b: Mlp) -> bool:
    return a.flat.shape == b.flat.shape and bool(np.allclose(a.flat, b.flat, 1e-6, 1e-9))


def pre_activations(mlp: Mlp, x: Array) -> Array:
    """The hidden layer's `[B, width]` values before its activation."""
    hidden = mlp.layers[0]
    return x @ hidden.weight.T + (0 if hidden.bias is None else hidden.bias)


def expect_repeatable(
    build: Callable[[], Network],
    mistake: str | None = None,
    part_of: Callable[[Mlp], Array] = lambda mlp: mlp.flat,
) -> Network:
    """Building again gives a new model with the same weights, whatever became of the first."""
    first = build()
    changed = first.start.with_flat(2 * abs(first.start.flat) + 1)
    first.load(changed)
    try:
        second = build()
    finally:
        first.load(first.start)  # it may be the only model that this code will ever return

    def differs(mlp: Mlp) -> bool:
        before, after = part_of(first.start), part_of(mlp)
        return before.shape != after.shape or not np.allclose(before, after, 1e-6, 1e-9)

    # A kept layer differs only since it was changed above. Two plain calls would not show it.
    keeps_a_layer = differs(second.start) and _share_a_layer(second.start, changed)
    if keeps_a_layer or same_weights(second.start, changed):
        message = _("A second call returns layers of the first, with whatever they learned.")
        fail(message, at=second.model, hint=_("Create new layers inside the function."))
    if differs(second.start):
        message = _("Two calls with the same arguments give different weights.")
        if names := [f"`{name}`" for name, mlp in _one_by_one(first, second) if differs(mlp)]:
            which = _("They differ in {names}.", names=listed(names))
            message = _("{first} {second}", first=message, second=which)
        hint = _(
            "A new layer draws random weights and biases. Set each of them yourself, or seed every "
            "generator that you draw from inside the function: `torch.manual_seed` must come "
            "before the first layer."
        )
        fail(message, at=second.model, mistake=mistake, hint=None if mistake else hint)
    return second


def _one_by_one(first: Network, second: Network) -> Iterator[tuple[str, Mlp]]:
    """Each parameter's name, and the first network with only that one taken from the second."""
    values = first._values
    if [value.shape for value in values] == [value.shape for value in second._values]:
        for i, other in enumerate(second.parameters):
            yield other.name, first.wiring.read([*values[:i], other.value, *values[i + 1 :]])


def _share_a_layer(a: Mlp, b: Mlp) -> bool:
    return any(
        one.weight.shape == other.weight.shape and np.allclose(one.weight, other.weight)
        for one, other in zip(a.layers, b.layers, strict=False)
    )
