"""Finds the layers of any model by running it, however its author named or ordered them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, permutations, product
from math import prod

import numpy as np

from grader.checks import Array, Model, Parameter, StudentError, _, fail, show

_Placed = tuple[int, tuple[int, ...]]  # a parameter's position in the model, and its shape

MOST_TENSORS = 128
MOST_ARRANGEMENTS = 32  # for each order; the one that gives every layer a bias comes first
MOST_SEARCHED_LAYERS = 8  # each doubles the search for a missing activation


def sigmoid(z: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(z / 2)


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "none": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    "leaky_relu": lambda z: np.maximum(z, 0.01 * z),
    "softmax": lambda z: np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True)),
}


@dataclass(frozen=True)
class Layer:
    weight: Array  # [out, in]
    bias: Array | None


@dataclass(frozen=True)
class Mlp:
    """What a model computes: its layers, the activation between them and the one after the last."""

    layers: list[Layer]
    activation: str
    output_activation: str = "none"

    @property
    def widths(self) -> list[int]:
        return [self.layers[0].weight.shape[1], *(len(layer.weight) for layer in self.layers)]

    @property
    def has_biases(self) -> bool:
        return all(layer.bias is not None for layer in self.layers)

    @property
    def flat(self) -> Array:
        """Every weight and bias in one vector, layer by layer."""
        parts = (part for layer in self.layers for part in (layer.weight, layer.bias))
        return np.concatenate([part.ravel() for part in parts if part is not None])

    def with_flat(self, values: Array) -> Mlp:
        """The same architecture with other weights, in the order of `flat`."""
        layers = []
        for layer in self.layers:
            weight, values = values[: layer.weight.size], values[layer.weight.size :]
            bias = None
            if layer.bias is not None:
                bias, values = values[: layer.bias.size], values[layer.bias.size :]
            layers.append(Layer(weight.reshape(layer.weight.shape), bias))
        return Mlp(layers, self.activation, self.output_activation)

    def __call__(self, x: Array) -> Array:
        for layer in self.layers:
            z = x @ layer.weight.T + (0 if layer.bias is None else layer.bias)
            x = ACTIVATIONS[self.activation](z)
        return ACTIVATIONS[self.output_activation](z)


@dataclass(frozen=True)
class _Slot:
    """Where one layer's weight and bias are among the model's parameters."""

    weight: int
    shape: tuple[int, int]
    transposed: bool
    bias: int | None

    def read(self, values: Sequence[Array]) -> Layer:
        weight = values[self.weight].T if self.transposed else values[self.weight]
        bias = None if self.bias is None else values[self.bias].ravel()
        return Layer(weight.reshape(self.shape), bias)

    @property
    def mirrored(self) -> _Slot | None:
        """The other reading of the same parameters, if their shapes allow one."""
        out, into = self.shape
        if into == 1 and self.bias is not None:
            return replace(self, weight=self.bias, bias=self.weight)
        return replace(self, transposed=not self.transposed) if out == into > 1 else None


@dataclass(frozen=True)
class Wiring:
    """Which parameter plays which part. It holds for as long as the model does."""

    slots: list[_Slot]
    activation: str
    output_activation: str

    def read(self, values: Sequence[Array]) -> Mlp:
        """Arrange one array per parameter, such as its values or its gradients, into layers."""
        layers = [slot.read(values) for slot in self.slots]
        return Mlp(layers, self.activation, self.output_activation)

    def write(self, mlp: Mlp, values: Sequence[Array]) -> list[Array]:
        """The inverse of `read`: `values`, with the layers of `mlp` in their places."""
        written = list(values)
        for slot, layer in zip(self.slots, mlp.layers, strict=True):
            weight = layer.weight.T if slot.transposed else layer.weight
            written[slot.weight] = weight.reshape(values[slot.weight].shape)
            if slot.bias is not None and layer.bias is not None:
                written[slot.bias] = layer.bias.reshape(values[slot.bias].shape)
        return written


def read_mlp(model: Model, inputs: int, expected: str) -> Mlp:
    """The model's present weights, as layers. See `find_wiring`."""
    values = values_of(model, inputs)
    return find_wiring(model, values, inputs, expected).read(values)


def values_of(model: Model, inputs: int | None = None) -> list[Array]:
    return [parameter.value for parameter in parameters_of(model, inputs)]


def parameters_of(model: Model, inputs: int | None = None) -> list[Parameter]:
    """A lazy layer has none until it has run. Given the number of `inputs`, it is run first."""
    try:
        return model.parameters()
    except StudentError:
        if inputs is None:
            raise
    model.outputs(np.zeros((2, inputs)))
    return model.parameters()


def find_wiring(model: Model, values: list[Array], inputs: int, expected: str) -> Wiring:
    """Find the arrangement of the parameters that reproduces the model's outputs.

    Random stand-ins replace the real weights, whose zeros and ties could hide the arrangement.
    The `expected` activation is tried first, so it wins wherever two cannot be told apart.
    """
    if not values:
        hint = _(
            "Keep layers in `nn.Sequential` or `nn.ModuleList`, and tensors in `nn.Parameter`."
        )
        fail(_("The model has no parameters that PyTorch knows of."), at=model, hint=hint)
    probe = _Probe(model, values, _probe_inputs(inputs), expected)
    likeliest: list[list[_Slot]] = []
    for order in _orders(model, len(values), probe.x):
        placed = [(index, values[index].shape) for index in order]
        arrangements = list(islice(_arrangements(placed, inputs, set()), MOST_ARRANGEMENTS))
        likeliest += arrangements[:1]
        for slots in arrangements:
            if wiring := probe.confirm(slots) or probe.orient(slots):
                return wiring
    for slots in likeliest:  # such as a softmax over one output, which is always 1
        if wiring := probe.confirm(slots, may_be_constant=True):
            return wiring
    if _is_random(model, probe.x, values):
        hint = _(
            "Look for what draws random numbers as the model runs, such as dropout, or a layer "
            "that is created inside `forward` and not in `__init__`."
        )
        fail(_("The model gives different outputs for the same input."), at=model, hint=hint)
    for one, other in model.sharing_memory()[:1]:
        message = _(
            "`{one}` and `{other}` share memory, so a change to either changes both.",
            one=one[:80],
            other=other[:80],
        )
        hint = _("Give each parameter a tensor of its own, or copy values into it with `copy_`.")
        fail(message, at=model, hint=hint)
    for slots in likeliest:
        if bare := probe.layers_without_activation(slots):
            message = _(
                "The model applies `{activation}` after some hidden layers, but not after these, "
                "counting from 1: {layers}.",
                activation=expected,
                layers=", ".join(map(str, bare)),
            )
            hint = _("Print this very model, and follow its `forward` if you wrote one.")
            fail(message, at=model, hint=hint)
    message = _(
        "The model does not act as a stack of affine layers, made of its parameters, with "
        "`{activation}` between them.",
        activation=expected,
    )
    hint = _(
        "`model.parameters()` finds the shapes `{shapes}`. See whether those are the layers that "
        "you meant. Then follow `forward`: it must use each layer once, in order, with "
        "`{activation}` between every two, and do nothing else.",
        shapes=show([list(value.shape) for value in values]),
        activation=expected,
    )
    return fail(message, at=model, hint=hint)


@dataclass(frozen=True)
class _Probe:
    """Tries a reading of the parameters, by running the model on stand-ins made for it."""

    model: Model
    values: list[Array]
    x: Array
    expected: str

    def confirm(
        self, slots: list[_Slot], undecided: int = 0, *, may_be_constant: bool = False
    ) -> Wiring | None:
        """The first `undecided` layers get stand-ins that act alike when they are mirrored."""
        layers, found = self._run(slots, undecided)
        shapes = _output_shapes(len(self.x), slots[-1].shape[0])
        if found.shape not in shapes or not np.isfinite(found).all():
            return None
        is_constant = np.ptp(found, axis=0).max() <= 1e-3 * np.abs(found).max() + 1e-6
        if is_constant and not may_be_constant:  # many wrong readings would match it too
            return None
        logits: dict[str, Array] = {}
        for last, finish in ACTIVATIONS.items():
            for between in dict.fromkeys([self.expected, *ACTIVATIONS]):
                if between not in logits:
                    logits[between] = Mlp(layers, between)(self.x)
                if _same_outputs(finish(logits[between]), found):
                    return Wiring(slots, between, last)
        return None

    def orient(self, slots: list[_Slot]) -> Wiring | None:
        """Settle the layers that have two readings one at a time, not in every combination."""
        doubts = [(index, other) for index, slot in enumerate(slots) if (other := slot.mirrored)]
        wiring = self.confirm(slots, len(slots)) if doubts else None
        for index, other in reversed(doubts):
            if wiring is None:
                break
            mirrored = [*wiring.slots[:index], other, *wiring.slots[index + 1 :]]
            wiring = self.confirm(wiring.slots, index) or self.confirm(mirrored, index)
        return wiring

    def layers_without_activation(self, slots: list[_Slot]) -> list[int]:
        """The hidden layers whose activation is left out, if just one such reading fits."""
        if not 2 < len(slots) <= MOST_SEARCHED_LAYERS:
            return []
        layers, found = self._run(slots, len(slots))
        fitting = []
        for between in product((self.expected, "none"), repeat=len(layers) - 1):
            x = self.x
            for layer, activation in zip(layers, (*between, "none"), strict=True):
                x = Mlp([layer], "none", activation)(x)
            if x.size == found.size and _same_outputs(x, found):
                fitting.append([at for at, name in enumerate(between, 1) if name == "none"])
        return fitting[0] if len(fitting) == 1 and len(fitting[0]) < len(layers) - 1 else []

    def _run(self, slots: list[_Slot], undecided: int) -> tuple[list[Layer], Array]:
        is_small = sum(value.size for value in self.values) < 20_000
        make = _small_stand_ins if is_small else _stand_ins
        layers = make(tuple(slots), undecided, self.expected)
        written = Wiring(slots, "none", "none").write(Mlp(layers, "none"), self.values)
        return layers, self.model.outputs(self.x, written)


def _same_outputs(outputs: Array, found: Array) -> bool:
    gap = np.abs(outputs.reshape(found.shape) - found).max()
    return bool(gap <= 1e-4 * np.abs(outputs).max() + 1e-6)


def _is_random(model: Model, x: Array, values: list[Array]) -> bool:
    first, second = model.outputs(x, values), model.outputs(x, values)
    return first.shape == second.shape and not np.allclose(first, second, atol=1e-4, equal_nan=True)


def _probe_inputs(width: int) -> Array:
    return np.random.default_rng(0).normal(0, 2, (24, width))


def _stand_ins(slots: tuple[_Slot, ...], undecided: int, activation: str) -> list[Layer]:
    """Every unit takes both signs, and neither the signal nor rounding grows with depth."""
    rng, x, layers = np.random.default_rng(1), _probe_inputs(slots[0].shape[1]), []
    for index, slot in enumerate(slots):
        (out, into), bias = slot.shape, None
        is_undecided = index < undecided and slot.mirrored is not None
        if is_undecided and into == 1:
            weight = rng.uniform(0.8, 1.2, slot.shape)
            bias = weight.ravel()
        else:
            basis = np.linalg.qr(rng.normal(size=(max(out, into), min(out, into))))[0]
            basis[:, 0] *= -1  # or a 2×2 one would be its own transpose
            weight = basis if out >= into else basis.T
            if is_undecided:
                weight = np.eye(out) - 2 * np.outer(basis[:, 0], basis[:, 0])
            z = x @ weight.T
            weight = weight / np.copysign(np.sqrt(z.var(axis=0).mean()) + 1e-3, z.mean())
            if slot.bias is not None:
                bias = -np.sort(x @ weight.T, axis=0)[2] - rng.uniform(0.02, 0.06, out)
        layers.append(Layer(weight, bias))
        x = Mlp(layers[-1:], "none", activation)(x)
    return layers


_small_stand_ins = lru_cache(maxsize=256)(_stand_ins)  # checks build the same network many times


def _orders(model: Model, count: int, x: Array) -> Iterator[Sequence[int]]:
    """The orders in which the layers might use the parameters, the likeliest first."""
    yield range(min(count, MOST_TENSORS))
    in_use = (index for index in dict.fromkeys(model.order_of_use(x)) if 0 <= index < count)
    used = list(islice(in_use, MOST_TENSORS))
    if len(used) <= 4:
        yield from permutations(used)
        return
    yield used
    if len(used) % 2 == 0:  # `forward` may prepare all the weights before it touches a bias
        half = len(used) // 2
        yield list(chain(*zip(used[:half], used[half:], strict=True)))


def _arrangements(
    parameters: list[_Placed], width: int, dead_ends: set[tuple[int, int]]
) -> Iterator[list[_Slot]]:
    """The ways to read the parameters, from the left, as layers that follow one of `width`.

    Of a slot and its mirror image, only one is given.
    """
    if not parameters or (state := (len(parameters), width)) in dead_ends:
        return
    readings: list[tuple[_Placed, _Placed | None, list[_Placed]]]
    readings = [(parameters[0], None, parameters[1:])]
    if len(parameters) >= 2:
        first, second, *rest = parameters
        readings = [(first, second, rest), *[(second, first, rest)] * (width > 1), *readings]
    dead_ends.add(state)
    for (weight, shape), bias, rest in readings:
        for out, transposed in _as_weight(shape, width)[:1]:
            if bias is None or (prod(bias[1]) == out == max(bias[1], default=1)):
                slot = _Slot(weight, (out, width), transposed, bias and bias[0])
                for later in _arrangements(rest, out, dead_ends) if rest else [[]]:
                    dead_ends.discard(state)
                    yield [slot, *later]


def _as_weight(shape: tuple[int, ...], width: int) -> list[tuple[int, bool]]:
    """The output widths that a parameter could give, and whether it is stored as `[in, out]`."""
    size = prod(shape)
    shape = tuple(length for length in shape if length != 1)  # as in a 1×1 convolution
    if len(shape) == 2 and size:
        return [(shape[axis], bool(axis)) for axis in (0, 1) if shape[1 - axis] == width]
    is_vector = size == max(shape, default=1) > 0
    return [(size // width, False)] if is_vector and width in (1, size) else []


def _output_shapes(batch: int, width: int) -> list[tuple[int, ...]]:
    return [(batch, width), (batch,)] if width == 1 else [(batch, width)]
