"""What `probe` should find, and the table's figures that follow from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks import Array, Text, _, as_array
from grader.checks.experiments import replay
from grader.checks.networks import ACTIVATIONS, Mlp, pre_activations
from grader.figures import Bar, Bars, Line, Mark, Panels, Plot, Points, Tone
from hw06 import task

SATURATED = 0.99
UNIT_TONES: tuple[Tone, ...] = ("a", "b", "c", "d")


def right_probe(mlp: Mlp, x: Array, y: Array) -> dict[str, Any]:
    step = replay(mlp, task.recipe(x, y), 1)
    gradient = step.first_gradient.layers[0]
    found = {
        "hidden": ACTIVATIONS[mlp.activation](pre_activations(mlp, x)),
        "grad_weight": gradient.weight,
        "grad_bias": gradient.bias,
        "loss": float(step.losses[0]),
    }
    return {key: value for key, value in found.items() if value is not None}


@dataclass(frozen=True)
class Observation:
    """One model on the fixed batch."""

    z: Array
    hidden: Array
    grad_norms: Array

    @classmethod
    def of(cls, mlp: Mlp, x: Array, probed: dict[str, Any]) -> "Observation":
        hidden = by_unit(probed, "hidden", (len(x), task.UNITS))
        gradient = by_unit(probed, "grad_weight", (task.UNITS, 2))
        return cls(pre_activations(mlp, x), hidden, np.linalg.norm(gradient, axis=1))

    @property
    def is_saturated(self) -> Array:
        return (abs(self.hidden) > SATURATED).astype(float)

    def figures(self, unit: int) -> dict[str, list[float]]:
        """The values that each column may hold. An output right on the limit counts either way."""
        size = abs(self.hidden[:, unit])
        return {
            "mean_abs_output": [size.mean()],
            "saturated_fraction": [np.mean(size > SATURATED + edge) for edge in (-1e-6, 1e-6)],
            "grad_norm": [self.grad_norms[unit]],
        }


def by_unit(probed: dict[str, Any], key: str, shape: tuple[int, int]) -> Array:
    """An array that is the wrong way round costs `probe`, but can still give a right table."""
    array = as_array(probed[key], name := f"result[{key!r}]")
    return as_array(array.T if array.shape == shape[::-1] else array, name, shape=shape)


def outputs_figure(observations: dict[str, Observation]) -> Panels:
    plots = []
    for scheme, seen in observations.items():
        reach = max(3.0, float(abs(seen.z).max()))
        z = np.sinh(np.linspace(-1, 1, 61) * np.arcsinh(reach))  # closest where Tanh bends
        marks: list[Mark] = [Line(z.tolist(), np.tanh(z).tolist(), Text.verbatim("tanh"), "muted")]
        marks += [
            Points(before.tolist(), after.tolist(), _("Unit {unit}", unit=unit), tone)
            for unit, (before, after, tone) in enumerate(
                zip(seen.z.T, seen.hidden.T, UNIT_TONES, strict=False)
            )
        ]
        plots.append(Plot(Text.verbatim(scheme), marks, Text.verbatim("z"), _("Hidden output")))
    caption = _(
        "One point for each unit and sample, from your `probe`. Equal points hide each other."
    )
    return Panels(_("Where each unit works on the fixed batch"), plots, caption)


def gradients_figure(observations: dict[str, Observation]) -> Bars:
    bars = [
        Bar(_("{scheme}, unit {unit}", scheme=scheme, unit=unit), float(norm), UNIT_TONES[unit])
        for scheme, seen in observations.items()
        for unit, norm in enumerate(seen.grad_norms)
    ]
    return Bars(_("The size of each unit's gradient, from your `probe`"), bars)
